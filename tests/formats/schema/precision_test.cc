#include "formats/schema/precision.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "tests/formats/fails_with.h"

namespace riffle {
namespace {

KeyedSchema schema_with(riffle_type type) {
  Schema schema;
  schema.add("x", type, "");
  schema.add("a:b", RIFFLE_F32, "");
  schema.add("key", RIFFLE_F32, "");
  schema.add("id", RIFFLE_U32, "");
  schema.add("cell", RIFFLE_I32, "");
  return KeyedSchema::choose(std::move(schema), "key", "id");
}

// `bound` gives the most that a finite value may move.
template <typename T>
void expect_within(const std::string& amount,
                   const std::function<long double(long double)>& bound) {
  const Precision precision =
      Precision::parse(schema_with(sizeof(T) == 4 ? RIFFLE_F32 : RIFFLE_F64), "x:" + amount);
  std::mt19937_64 random(1);
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{0,
                        -T{0},
                        Limits::max(),
                        Limits::lowest(),
                        Limits::infinity(),
                        Limits::denorm_min(),
                        Limits::min()};
  for (int i = 0; i < 5000; ++i) {
    values.push_back(std::bit_cast<T>(static_cast<BitsOf<T>>(random())));
    values.push_back(std::ldexp(std::normal_distribution<T>()(random), i % 40 - 20));
  }
  std::vector<T> rounded = values;
  precision.apply(reinterpret_cast<uint8_t*>(rounded.data()), sizeof(T), rounded.size());
  size_t moved = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    moved += std::bit_cast<BitsOf<T>>(rounded[i]) != std::bit_cast<BitsOf<T>>(values[i]) ? 1 : 0;
    if (std::isfinite(values[i])) {
      ASSERT_LE(std::abs(static_cast<long double>(rounded[i]) - values[i]), bound(values[i]))
          << amount << ' ' << values[i];
    } else {
      ASSERT_EQ(std::bit_cast<BitsOf<T>>(rounded[i]), std::bit_cast<BitsOf<T>>(values[i]));
    }
  }
  EXPECT_GT(moved, 1000U) << amount;
  std::vector<T> again = rounded;
  precision.apply(reinterpret_cast<uint8_t*>(again.data()), sizeof(T), again.size());
  EXPECT_TRUE(std::ranges::equal(bytes_of(std::span(again)), bytes_of(std::span(rounded))))
      << amount;
}

TEST(Precision, KeepsEveryValueWithinItsBound) {
  for (const int bits : {0, 1, 10, 22}) {
    const auto bound = [bits](long double value) { return std::ldexp(std::abs(value), -bits - 1); };
    expect_within<float>(concat(bits, "bits"), bound);
    expect_within<double>(concat(bits, "bits"), bound);
  }
  for (const double distance : {1e-3, 0.5, 3.5, 1e-9, 1e30, 1e300}) {
    const auto bound = [distance](long double) { return distance; };
    expect_within<float>(concat(distance), bound);
    expect_within<double>(concat(distance), bound);
  }
}

TEST(Precision, IsReadLeniently) {
  const KeyedSchema schema = schema_with(RIFFLE_F32);
  EXPECT_EQ(Precision::parse(schema, " x : 12 Bits , a:b:1E-3,").text(), "x:12bits,a:b:0.001");
  EXPECT_EQ(Precision::parse(schema, "x:1.2e1,a:b:100").text(), "x:12.0,a:b:100");
  EXPECT_EQ(Precision::parse(schema, "None").text(), "");
}

TEST(Precision, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"key:3bits", "the key"}, {"id:1", "the id"},          {"cell:1", "i32"},
      {"x", "colon"},           {"x:24bits", "0 to 23"},     {"x:0", "above 0"},
      {"x:-1", "above 0"},      {"x:nan", "above 0"},        {"x:1,x:2", "twice"},
      {"x:12", "12bits"},       {"x:1;a:b:1", "commas"},     {"x:0,5", "point"},
      {"x:9.5bits", "whole"},   {"xx:1", "did you mean 'x'"}};
  for (const auto& mistake : mistakes) {
    EXPECT_TRUE(fails_with(RIFFLE_INVALID_ARGUMENT, mistake.second,
                           [&] { Precision::parse(schema_with(RIFFLE_F32), mistake.first); }));
  }
}

}  // namespace
}  // namespace riffle
