#include "tests/model/records.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace riffle::model {
namespace {

template <typename Visit>
auto with_type(riffle_type type, Visit visit) {
  switch (type) {
    case RIFFLE_I32:
      return visit(int32_t{});
    case RIFFLE_I64:
      return visit(int64_t{});
    case RIFFLE_U32:
      return visit(uint32_t{});
    case RIFFLE_U64:
      return visit(uint64_t{});
    case RIFFLE_F32:
      return visit(float{});
    default:
      return visit(double{});
  }
}

template <typename T>
T special_key(Random& random) {
  using Limits = std::numeric_limits<T>;
  const std::array ends{Limits::lowest(), Limits::max(), T{0}, T{1}, Limits::min()};
  if constexpr (Limits::is_integer) {
    return static_cast<T>(static_cast<uint64_t>(ends[random.below(ends.size())]) - random.below(2));
  } else {
    const std::array odd{Limits::infinity(), Limits::quiet_NaN(), Limits::signaling_NaN(),
                         Limits::denorm_min()};
    const size_t choice = random.below(ends.size() + odd.size());
    const T key = choice < ends.size() ? ends[choice] : odd[choice - ends.size()];
    return random.below(2) == 0 ? key : -key;
  }
}

// Every operation here is exact or correctly rounded, so all machines agree.
template <typename T>
T make_key(const Recipe& recipe, uint64_t serial, Random& random) {
  using Limits = std::numeric_limits<T>;
  constexpr bool kFloat = !Limits::is_integer;
  const auto spread = static_cast<int64_t>(random.next());
  const auto small = static_cast<int32_t>(1 + random.below(1 << 20));
  const uint64_t drift = 1 + serial * 1000 / recipe.count;
  switch (recipe.keys) {
    case Keys::uniform:
      return static_cast<T>(spread);
    case Keys::equal:
      return T{42};
    case Keys::mostly_zero:
      return random.below(100) == 0 ? static_cast<T>(small) : T{0};
    case Keys::negative:
      return static_cast<T>(-small);
    case Keys::tiny:
      return kFloat ? static_cast<T>(std::ldexp(small, -120)) : static_cast<T>(small % 64 - 32);
    case Keys::special:
      return random.below(4) == 0 ? static_cast<T>(spread) : special_key<T>(random);
    case Keys::highest:
      return kFloat ? Limits::quiet_NaN() : Limits::max();
    case Keys::sorted:
      return static_cast<T>(serial);
    case Keys::reversed:
      return static_cast<T>(recipe.count - serial);
    case Keys::drifting:
      return static_cast<T>(small * drift);
    case Keys::few:
      break;
  }
  return static_cast<T>(small % 5);
}

float make_speed(Random& random, int bits) {
  int exponent = 0;
  const float fraction =
      std::frexp(static_cast<float>(static_cast<int32_t>(random.next())), &exponent);
  return std::ldexp(std::nearbyint(std::ldexp(fraction, bits + 1)), exponent - bits - 31);
}

// IDs are sequential, repeat, and use the top bit.
uint64_t make_id(uint64_t serial) { return serial % 5 == 0 ? ~(serial / 10) : serial / 2; }

}  // namespace

std::vector<Field> RecordType::fields() const {
  std::vector<Field> fields;
  const auto add = [&fields](const char* name, riffle_type type) {
    const size_t offset = fields.empty() ? 0 : fields.back().offset + fields.back().size;
    fields.push_back({name, type, offset, riffle_type_size(type)});
  };
  add("flag", RIFFLE_U8);
  add("key", key);
  add("serial", RIFFLE_U32);
  add("id", id);
  if (filler > 0) add("filler", RIFFLE_BYTES(filler));
  if (speed_bits > 0) add("speed", RIFFLE_F32);
  return fields;
}

uint64_t Random::next() {
  uint64_t x = state_ += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

Number number_at(riffle_type type, const void* value) {
  if (type == RIFFLE_U8) return *static_cast<const uint8_t*>(value);
  return with_type(type, [value](auto number) -> Number {
    std::memcpy(&number, value, sizeof(number));
    return number;
  });
}

Records::Records(const RecordType& type, const Recipe& recipe, uint64_t first, uint64_t end,
                 bool as_stored)
    : type_(type),
      fields_(type.fields()),
      record_size_(type.size()),
      bytes_((end - first) * record_size_, 'x'),
      keys_(end - first) {
  const uint64_t salt = Random(recipe.seed).next();
  for (uint64_t serial = first; serial < end; ++serial) {
    Random random(Random(salt + serial).next());
    char* record = &bytes_[(serial - first) * record_size_];
    const auto put = [&](size_t field, auto value) {
      std::memcpy(record + fields_[field].offset, &value, fields_[field].size);
    };
    put(kFlag, random.next());
    with_type(type.key, [&]<typename T>(T) { put(kKey, make_key<T>(recipe, serial, random)); });
    put(kSerial, serial);
    put(kId, make_id(serial));
    for (size_t left = type.noisy ? type.filler : 0; left > 0;) {
      const uint64_t noise = random.next();
      const size_t size = std::min(left, sizeof(noise));
      std::memcpy(record + fields_[kFiller].offset + type.filler - left, &noise, size);
      left -= size;
    }
    if (type.speed_bits > 0)
      put(fields_.size() - 1, make_speed(random, as_stored ? type.speed_bits : 23));
    keys_[serial - first] = number_at(type.key, record + fields_[kKey].offset);
  }
}

}  // namespace riffle::model
