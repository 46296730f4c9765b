// Numbers as unsigned integers of the same width and order, so one code path sorts and compares
// every type. -0 maps to +0's key, and every NaN to the highest key of its width. No floating-point
// instruction is involved, so a host that traps exceptions is safe.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "formats/schema/field_type.h"

namespace riffle {

using Key = uint64_t;

// Both ends are included.
struct KeyRange {
  Key low = 0;
  Key high = std::numeric_limits<Key>::max();

  static constexpr KeyRange none() { return {std::numeric_limits<Key>::max(), 0}; }
  bool empty() const { return low > high; }
  bool contains(Key key) const { return low <= key && key <= high; }
  bool covers(const KeyRange& other) const { return low <= other.low && other.high <= high; }
  KeyRange intersect(const KeyRange& other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  bool overlaps(const KeyRange& other) const { return !intersect(other).empty(); }
  // Grows to hold `other` too. An empty range must be none().
  void include(const KeyRange& other) {
    *this = {std::min(low, other.low), std::max(high, other.high)};
  }
  bool operator==(const KeyRange&) const = default;
};

template <typename T>
using BitsOf =
    std::conditional_t<sizeof(T) == 8, uint64_t,
                       std::conditional_t<sizeof(T) == 4, uint32_t,
                                          std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>>;

template <typename T>
constexpr BitsOf<T> kSignBit = BitsOf<T>{1} << (8 * sizeof(T) - 1);

// The key of the T stored at `value`.
template <typename T>
BitsOf<T> key_at(const void* value) {
  using Bits = BitsOf<T>;
  const Bits bits = load<Bits>(value);
  if constexpr (std::is_floating_point_v<T>) {
    constexpr Bits kInfinity = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
    const Bits magnitude = bits & ~kSignBit<T>;
    const Bits negative = Bits{0} - (bits >> (8 * sizeof(T) - 1));
    const Bits key = kSignBit<T> + ((magnitude ^ negative) - negative);
    return magnitude > kInfinity ? ~Bits{0} : key;
  } else {
    return std::is_signed_v<T> ? static_cast<Bits>(bits ^ kSignBit<T>) : bits;
  }
}

template <typename T>
Key key_of(T value) {
  return key_at<T>(&value);
}

// The inverse of key_of. Keys beyond the infinities give a NaN.
template <typename T>
T value_of(Key key) {
  using Bits = BitsOf<T>;
  const auto bits = static_cast<Bits>(key);
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(bits >= kSignBit<T> ? bits - kSignBit<T>
                                                : (kSignBit<T> - bits) | kSignBit<T>);
  } else {
    return static_cast<T>(std::is_signed_v<T> ? bits ^ kSignBit<T> : bits);
  }
}

// The same for a numeric type known at run time; not for inner loops.
inline Key key_at(riffle_type type, const void* value) {
  return visit_numeric(type, [value]<typename T>(T) -> Key { return key_at<T>(value); });
}

inline void store_key(riffle_type type, Key key, void* value) {
  visit_numeric(type, [key, value]<typename T>(T) { store(value, value_of<T>(key)); });
}

// The keys of all values of a type but NaN.
inline KeyRange comparable_keys(riffle_type type) {
  return visit_numeric(type, []<typename T>(T) -> KeyRange {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity) {
      return {key_of(-Limits::infinity()), key_of(Limits::infinity())};
    } else {
      return {key_of(Limits::min()), key_of(Limits::max())};
    }
  });
}

}  // namespace riffle
