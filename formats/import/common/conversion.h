// Numbers of one type stored as another, without changing any of them unnoticed.
#pragma once

#include <cstddef>

#include "formats/schema/field_type.h"

namespace riffle::importing {

// The narrowest numeric type that holds the values of both. Where there is none, as for i64 and
// u64, it is the one that holds the usual values, and convert() finds the others.
riffle_type common_type(riffle_type a, riffle_type b);

// Converts `count` numbers that lie `stride` bytes apart to packed ones. Returns whether all kept
// their value. One that did not is rounded if the new type is a float, and is otherwise 0.
bool convert(riffle_type from_type, const std::byte* from, size_t stride, size_t count,
             riffle_type to_type, std::byte* to);

}  // namespace riffle::importing
