// Typed bounds as ranges of keys. A bound is rounded to a float type, so that a printed key finds
// its record, and is exact for an integer type, whatever its size or fraction. NaN matches none.
#pragma once

#include <optional>
#include <string_view>

#include "formats/schema/key_order.h"

namespace riffle {

// `number` is decimal, with an optional sign, fraction and exponent, or "inf".
KeyRange keys_at_least(riffle_type type, std::string_view number);
KeyRange keys_at_most(riffle_type type, std::string_view number);

// Whether the word is such a number.
bool is_bound(std::string_view word);

// The keys of `key_type` between two values of `type`; null leaves an end open.
KeyRange keys_within(riffle_type key_type, riffle_type type, const void* low, const void* high);

// A long double holds every value of every type.
long double exact_value(riffle_type type, Key key);
// The first key whose value is at least `number`, or more if it must be `beyond`. Nothing is
// rounded, and neither is NaN.
std::optional<Key> first_key_from(riffle_type type, long double number, bool beyond);

// "LO:HI", where either end may be left out. Reversed ends are an error.
KeyRange parse_key_range(riffle_type type, std::string_view range);

}  // namespace riffle
