// The operations of an expression, and their results for one row.
#pragma once

#include <cstdint>
#include <limits>

namespace riffle {

// Holds every double and every 64-bit integer, signed or not.
using Wide = long double;
static_assert(std::numeric_limits<Wide>::digits >= 64);

enum class Operation : uint8_t {
  // Of no operand.
  constant,
  input,
  // Of one.
  to_double,
  to_wide,
  negate,
  absolute,
  square,
  floor,
  sqrt,
  exp,
  log,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  // Of two.
  add,
  subtract,
  multiply,
  divide,
  modulo,
  power,
  atan2,
  minimum,
  maximum,
  // Of two or more.
  hypot,
};

// Whether its result is an integer if its operands are, as far as that can be.
bool keeps_integers(Operation operation);

inline bool fits_64_bits(Wide number) {
  return number >= std::numeric_limits<int64_t>::min() &&
         number <= std::numeric_limits<uint64_t>::max();
}

// Of such an operation: the exact result if it is an integer that fits, and otherwise a double.
// An operation of one operand ignores `b`.
Wide integer_result(Operation operation, Wide a, Wide b);

// As in Python, the result has the sign of `b`.
double modulo(double a, double b);

}  // namespace riffle
