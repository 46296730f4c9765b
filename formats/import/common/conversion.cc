#include "formats/import/common/conversion.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace riffle::importing {
namespace {

template <typename To, typename From>
bool holds(From value) {
  if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
    return std::in_range<To>(value);
  } else if constexpr (std::is_integral_v<To>) {
    // The limits are powers of two, which a float holds exactly.
    return value >= static_cast<From>(std::numeric_limits<To>::min()) &&
           value < std::ldexp(From{1}, std::numeric_limits<To>::digits) &&
           value == std::trunc(value);
  } else if constexpr (std::is_integral_v<From>) {
    const auto rounded = static_cast<To>(value);
    return holds<From>(rounded) && static_cast<From>(rounded) == value;
  } else {
    return std::isnan(value) || static_cast<From>(static_cast<To>(value)) == value;
  }
}

}  // namespace

riffle_type common_type(riffle_type a, riffle_type b) {
  if (a == b) return a;
  if (is_float(a) || is_float(b)) return RIFFLE_F64;
  if (is_unsigned(a) == is_unsigned(b)) return std::max(a, b);
  if (is_unsigned(a)) std::swap(a, b);
  const riffle_type wider_than_b = RIFFLE_I8 + (b - RIFFLE_U8) + 1;
  return std::max(a, std::min<riffle_type>(wider_than_b, RIFFLE_I64));
}

bool convert(riffle_type from_type, const std::byte* from, size_t stride, size_t count,
             riffle_type to_type, std::byte* to) {
  bool all_exact = true;
  visit_numeric(from_type, [&]<typename From>(From) {
    visit_numeric(to_type, [&]<typename To>(To) {
      for (size_t i = 0; i < count; ++i) {
        const auto value = load<From>(from + i * stride);
        const bool exact = holds<To>(value);
        all_exact &= exact;
        store(to + i * sizeof(To), static_cast<To>(exact || !std::is_integral_v<To> ? value : 0));
      }
    });
  });
  return all_exact;
}

void scatter(const void* from, size_t size, size_t count, std::byte* to, size_t stride) {
  const auto copy = [=](auto bytes) {
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(to + i * stride, static_cast<const std::byte*>(from) + i * bytes, bytes);
    }
  };
  // A size that the compiler knows makes the copy one instruction.
  if (size == 8) return copy(std::integral_constant<size_t, 8>());
  if (size == 4) return copy(std::integral_constant<size_t, 4>());
  copy(size);
}

}  // namespace riffle::importing
