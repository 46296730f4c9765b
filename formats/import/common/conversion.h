// Moves values between columns and packed records, and reports any that a change of type alters.
#pragma once

#include <cstddef>

#include "formats/schema/field_type.h"

namespace riffle::importing {

// The narrowest numeric type that holds the values of both. Where there is none, as for i64 and
// u64, it is i64 or f64, and convert() reports the values that do not fit.
riffle_type common_type(riffle_type a, riffle_type b);

// Converts `count` numbers that lie `stride` bytes apart to packed ones. Returns whether all kept
// their value. One that did not is rounded if the new type is a float, and is otherwise 0.
bool convert(riffle_type from_type, const std::byte* from, size_t stride, size_t count,
             riffle_type to_type, std::byte* to);

// Copies `count` packed values of `size` bytes to places that lie `stride` bytes apart.
void scatter(const void* from, size_t size, size_t count, std::byte* to, size_t stride);

}  // namespace riffle::importing
