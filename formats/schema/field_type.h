// What each riffle_type is: its size, name and C++ type.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "formats/base/bytes.h"

namespace riffle {

constexpr bool is_numeric(riffle_type type) { return type >= RIFFLE_I8 && type <= RIFFLE_F64; }
constexpr bool is_float(riffle_type type) { return type == RIFFLE_F32 || type == RIFFLE_F64; }
constexpr bool is_integer(riffle_type type) { return type >= RIFFLE_I8 && type <= RIFFLE_U64; }
constexpr bool is_unsigned(riffle_type type) { return type >= RIFFLE_U8 && type <= RIFFLE_U64; }
constexpr bool is_bytes(riffle_type type) {
  return type > RIFFLE_BYTES_BASE && type <= RIFFLE_BYTES(RIFFLE_MAX_RECORD_SIZE);
}

// 0 for what is not a type.
constexpr size_t type_size(riffle_type type) {
  if (is_integer(type)) return size_t{1} << ((type - RIFFLE_I8) % 4);
  if (is_float(type)) return type == RIFFLE_F32 ? 4 : 8;
  if (type == RIFFLE_TEXT) return 1;
  return is_bytes(type) ? static_cast<size_t>(type - RIFFLE_BYTES_BASE) : 0;
}

template <typename T>
constexpr riffle_type type_of() {
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? RIFFLE_F32 : RIFFLE_F64;
  } else {
    return (std::is_signed_v<T> ? RIFFLE_I8 : RIFFLE_U8) + std::countr_zero(sizeof(T));
  }
}

std::string type_name(riffle_type type);
riffle_type parse_type(std::string_view name);

// Calls visitor(T{}) with the C++ type of a numeric type.
template <typename Visitor>
decltype(auto) visit_numeric(riffle_type type, Visitor&& visitor) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type alone.
  switch (type) {
    case RIFFLE_I8:
      return visitor(int8_t{});
    case RIFFLE_I16:
      return visitor(int16_t{});
    case RIFFLE_I32:
      return visitor(int32_t{});
    case RIFFLE_I64:
      return visitor(int64_t{});
    case RIFFLE_U8:
      return visitor(uint8_t{});
    case RIFFLE_U16:
      return visitor(uint16_t{});
    case RIFFLE_U32:
      return visitor(uint32_t{});
    case RIFFLE_U64:
      return visitor(uint64_t{});
    case RIFFLE_F32:
      return visitor(float{});
    case RIFFLE_F64:
      return visitor(double{});
    default:
      fail(RIFFLE_INVALID_ARGUMENT, type_name(type), " is not a numeric type");
  }
  // NOLINTEND(bugprone-branch-clone)
}

}  // namespace riffle
