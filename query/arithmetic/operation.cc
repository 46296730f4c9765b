#include "query/arithmetic/operation.h"

#include <cmath>
#include <initializer_list>

namespace riffle {
namespace {

template <typename Number>
Number floored_remainder(Number a, Number b) {
  const Number rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(rest, b);
  return (rest < 0) == (b < 0) ? rest : rest + b;
}

bool is_whole(Wide number) { return std::rint(number) == number; }

Wide wide_power(Wide base, Wide exponent) {
  if (!is_whole(base) || !is_whole(exponent) || std::isinf(exponent)) {
    return std::pow(static_cast<double>(base), static_cast<double>(exponent));
  }
  // A double may lose the exponent's last bit, so the sign is found apart.
  const Wide sign = base < 0 && std::fmod(exponent, 2) != 0 ? -1 : 1;
  if (exponent >= 0) {
    Wide power = sign;
    Wide factor = std::abs(base);
    for (auto left = static_cast<unsigned>(std::fmin(exponent, 65)); left > 0; left /= 2) {
      if (left % 2 == 1) power *= factor;
      factor *= factor;
    }
    if (fits_64_bits(power)) return power;
  }
  return sign * std::pow(static_cast<double>(std::abs(base)), static_cast<double>(exponent));
}

Wide unrounded(Operation operation, Wide a, Wide b) {
  switch (operation) {
    case Operation::negate:
      return -a;
    case Operation::absolute:
      return std::abs(a);
    case Operation::square:
      return a * a;
    case Operation::floor:
      return std::floor(a);
    case Operation::add:
      return a + b;
    case Operation::subtract:
      return a - b;
    case Operation::multiply:
      return a * b;
    case Operation::modulo:
      return floored_remainder(a, b);
    case Operation::power:
      return wide_power(a, b);
    case Operation::minimum:
      return a < b || std::isnan(a) ? a : b;
    default:
      return a > b || std::isnan(a) ? a : b;
  }
}

}  // namespace

bool keeps_integers(Operation operation) {
  using enum Operation;
  for (const Operation keeping : {negate, absolute, square, floor, add, subtract, multiply, modulo,
                                  power, minimum, maximum}) {
    if (operation == keeping) return true;
  }
  return false;
}

Wide integer_result(Operation operation, Wide a, Wide b) {
  // Integers have no -0.
  const Wide result = unrounded(operation, a, b) + 0;
  const auto rounded = static_cast<double>(result);
  return rounded == result || (fits_64_bits(result) && is_whole(result)) ? result : rounded;
}

double modulo(double a, double b) { return floored_remainder(a, b); }

}  // namespace riffle
