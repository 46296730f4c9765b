// The order of keys, and typed bounds.
#include "formats/schema/bounds.h"

#include <cfenv>
#include <cmath>
#include <random>

#include "tests/formats/fails_with.h"

namespace riffle {
namespace {

template <typename T>
void check_order_matches_comparison() {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 random(1);
  std::vector<T> values = {T{0},
                           T(-T{0}),
                           T{1},
                           Limits::lowest(),
                           Limits::max(),
                           Limits::denorm_min(),
                           Limits::infinity(),
                           T(-Limits::infinity())};
  while (values.size() < 200) {
    const auto value = std::bit_cast<T>(static_cast<BitsOf<T>>(random()));
    if (!std::isnan(static_cast<double>(value))) values.push_back(value);
  }
  for (const T a : values) {
    ASSERT_EQ(value_of<T>(key_of(a)), a);
    ASSERT_TRUE(comparable_keys(type_of<T>()).contains(key_of(a)));
    for (const T b : values) ASSERT_EQ(key_of(a) < key_of(b), a < b) << +a << " and " << +b;
  }
}

TEST(KeyOrder, MatchesComparisonForEveryType) {
  for (riffle_type type = RIFFLE_I8; type <= RIFFLE_F64; ++type) {
    visit_numeric(type, []<typename T>(T) { check_order_matches_comparison<T>(); });
  }
}

TEST(KeyOrder, EveryNanIsLast) {
  for (const uint32_t bits : {0x7f800001U, 0x7fc00000U, 0xff800001U, 0xffffffffU}) {
    EXPECT_EQ(key_at<float>(&bits), 0xffffffffU);
  }
  EXPECT_EQ(key_of(-std::nan("")), ~Key{0});
}

template <typename T>
KeyRange between(T low, T high) {
  return {key_of(low), key_of(high)};
}

TEST(Bounds, AreExactForIntegers) {
  EXPECT_EQ(parse_key_range(RIFFLE_U64, "18446744073709551614:"), between(~Key{1}, ~Key{0}));
  EXPECT_EQ(parse_key_range(RIFFLE_I64, "-3:-1"), between<int64_t>(-3, -1));
  EXPECT_EQ(parse_key_range(RIFFLE_I32, " -2.5 : +2.5 "), between(-2, 2));
  EXPECT_EQ(parse_key_range(RIFFLE_I32, "1e3:12345E-1"), between(1000, 1234));
  EXPECT_EQ(parse_key_range(RIFFLE_U32, "-7:1e999"), between(0U, ~0U));
  EXPECT_EQ(parse_key_range(RIFFLE_U32, "1e-999:INF"), between(1U, ~0U));
  EXPECT_EQ(parse_key_range(RIFFLE_U64, "9007199254740993.0:9.007199254740993e15"),
            between<Key>(9007199254740993, 9007199254740993));
  for (const char* range : {"1.2:1.8", ":-1", "18446744073709551616:"}) {
    EXPECT_TRUE(parse_key_range(RIFFLE_U64, range).empty()) << range;
  }
}

TEST(Bounds, RoundToAFloatTypeWithoutRaisingAnException) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  std::feclearexcept(FE_ALL_EXCEPT);
  EXPECT_EQ(parse_key_range(RIFFLE_F32, "0.1:0.1"), between(0.1F, 0.1F));
  EXPECT_EQ(parse_key_range(RIFFLE_F64, "0.1:"), between<double>(0.1, kInfinity));
  EXPECT_EQ(parse_key_range(RIFFLE_F32, "-1e60:1e-60"), between(-kInfinity, 0.0F));
  EXPECT_EQ(parse_key_range(RIFFLE_F32, "1e-44:1e60"), between(1e-44F, kInfinity));
  EXPECT_EQ(parse_key_range(RIFFLE_F32, "0:-0"), between(0.0F, 0.0F));
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0);
}

TEST(Bounds, NameWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"5", "is not LO:HI"},     {"1:2:3", "is not LO:HI"},
      {"2:1", "write 1:2"},      {"nan:", "'nan' is not a number"},
      {"1,5:2", "'1,5' is not"}, {":1e", "'1e' is not"},
      {".:", "'.' is not"},      {"0x10:", "'0x10' is not"}};
  for (const auto& wrong : cases) {
    for (const riffle_type type : {RIFFLE_F32, RIFFLE_I64}) {
      EXPECT_TRUE(fails_with(RIFFLE_INVALID_ARGUMENT, wrong.second,
                             [&] { parse_key_range(type, wrong.first); }));
    }
  }
}

TEST(Bounds, NumbersInBinaryGiveTheKeysThatTheirTextDoes) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::pair<double, const char*> numbers[] = {{-kInfinity, "-inf"},
                                                    {-1e300, "-1e300"},
                                                    {-0.0, "-0"},
                                                    {1e-300, "1e-300"},
                                                    {0.1, "0.1"},
                                                    {2.5, "2.5"},
                                                    {0x1p63, "9223372036854775808"},
                                                    {3.4028235e38, "3.4028235e38"},
                                                    {3.4028236e38, "3.4028236e38"}};
  for (const riffle_type key : {RIFFLE_F32, RIFFLE_F64, RIFFLE_I32, RIFFLE_I64, RIFFLE_U64}) {
    for (const auto& [number, text] : numbers) {
      std::feclearexcept(FE_ALL_EXCEPT);
      const KeyRange from_number = keys_within(key, RIFFLE_F64, &number, nullptr);
      EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0) << text;
      EXPECT_EQ(from_number, keys_at_least(key, text)) << text;
      EXPECT_EQ(keys_within(key, RIFFLE_F64, nullptr, &number), keys_at_most(key, text)) << text;
    }
    const uint64_t large = UINT64_MAX - 1;
    EXPECT_EQ(keys_within(key, RIFFLE_U64, &large, &large),
              parse_key_range(key, concat(large, ":", large)));
    EXPECT_THROW(keys_within(key, RIFFLE_F64, &numbers[5].first, &numbers[4].first), Error);
  }
}

}  // namespace
}  // namespace riffle
