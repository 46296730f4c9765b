// A parsed where-expression. Negations are pushed down to the comparisons, and a comparison with a
// number becomes a range of ordered keys, so that no floating-point instruction meets a NaN.
#pragma once

#include "query/expression/column.h"

namespace riffle {

struct Predicate {
  enum class Kind : uint8_t {
    all_of,    // `operands`
    any_of,    // `operands`
    in_range,  // the key of `column` is in `keys`
    compare,   // `column` and `other` stand in one of the `relations`
    equals,    // the bytes of `column` are `text`, padded with NULs
  };
  // Nothing stands in any of these to a NaN.
  static constexpr unsigned kLess = 1;
  static constexpr unsigned kEqual = 2;
  static constexpr unsigned kGreater = 4;

  Kind kind = Kind::all_of;
  bool negated = false;  // never all_of or any_of
  std::vector<Predicate> operands;
  Column column;
  Column other;
  KeyRange keys;
  unsigned relations = 0;
  std::string text;
};

// Fails with RIFFLE_INVALID_ARGUMENT and a message that gives the place and a remedy.
Predicate parse_where(const Schema& schema, std::string_view expression);

}  // namespace riffle
