// Ends are computed with more digits and range than a double has, and then moved outwards by more
// than any rounding of the operation itself.
#include "query/arithmetic/interval.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "formats/schema/bounds.h"

namespace riffle {
namespace {

constexpr Wide kInfinity = Interval::kInfinity;
constexpr Wide kPi = std::numbers::pi_v<Wide>;
constexpr Interval kOnlyNan{kInfinity, -kInfinity, true};

Interval between(Wide low, Wide high, bool has_nan = false) { return {low, high, has_nan}; }

bool is_finite(const Interval& a) { return a.low > -kInfinity && a.high < kInfinity; }

Interval sizes_in(const Interval& a) {
  return between(std::max({a.low, -a.high, Wide{0}}), std::max(-a.low, a.high));
}

// For a function that rises or falls all the way from `first` to `last`, and is NaN elsewhere.
template <typename Function>
Interval monotonic(const Interval& a, Function function, Wide first = -kInfinity,
                   Wide last = kInfinity) {
  if (a.high < first || a.low > last) return kOnlyNan;
  const Wide from = function(std::max(a.low, first));
  const Wide to = function(std::min(a.high, last));
  return between(std::min(from, to), std::max(from, to), !a.lies_within(first, last));
}

// For a function that is monotonic in each operand while the other stays as it is.
template <typename Function>
Interval by_corners(const Interval& a, const Interval& b, Function function) {
  Interval result = between(kInfinity, -kInfinity, !is_finite(a) || !is_finite(b));
  for (const Wide corner : {function(a.low, b.low), function(a.low, b.high),
                            function(a.high, b.low), function(a.high, b.high)}) {
    if (std::isnan(corner)) return {};
    result.low = std::min(result.low, corner);
    result.high = std::max(result.high, corner);
  }
  return result;
}

// For a function from -1 to 1 whose slope is at most 1.
template <typename Function>
Interval bound_wave(const Interval& a, Function function) {
  if (!a.lies_within(-1e6, 1e6)) return between(-1, 1, !is_finite(a));
  const Wide middle = function((a.low + a.high) / 2);
  const Wide reach = (a.high - a.low) / 2 + 1e-12;
  return between(std::max<Wide>(middle - reach, -1), std::min<Wide>(middle + reach, 1));
}

Interval bound_modulo(const Interval& a, const Interval& b) {
  if (a.low >= 0 && a.high < b.low) return a;
  return between(std::min<Wide>(b.low, 0), std::max<Wide>(b.high, 0),
                 b.contains(0) || !is_finite(a));
}

Interval bound_power(const Interval& a, const Interval& b) {
  const auto power = [](Wide base, Wide exponent) { return std::pow(base, exponent); };
  if (a.low > 0 || (a.low == 0 && b.low > 0)) return by_corners(a, b, power);
  if (b.low < 0 || b.high == kInfinity) return {};
  if (b.low == b.high && std::rint(b.low) == b.low) {
    return by_corners(std::fmod(b.low, 2) == 0 ? sizes_in(a) : a, b, power);
  }
  const Wide most = power(std::max<Wide>(sizes_in(a).high, 1), b.high);
  return between(-most, most, !b.is_whole);
}

Interval bound_hypot(std::span<const Interval> operands) {
  Wide least = 0;
  Wide greatest = 0;
  for (const Interval& operand : operands) {
    const Interval sizes = sizes_in(operand);
    least += sizes.low * sizes.low;
    greatest += sizes.high * sizes.high;
  }
  return between(std::sqrt(least), std::sqrt(greatest));
}

// No operand is empty, and their NaNs are left to the caller.
Interval bound_numbers(Operation operation, std::span<const Interval> operands) {
  const Interval& a = operands.front();
  const Interval& b = operands.back();
  switch (operation) {
    case Operation::negate:
      return between(-a.high, -a.low);
    case Operation::absolute:
      return sizes_in(a);
    case Operation::square:
      return monotonic(sizes_in(a), [](Wide x) { return x * x; });
    case Operation::floor:
      return monotonic(a, [](Wide x) { return std::floor(x); });
    case Operation::sqrt:
      return monotonic(
          a, [](Wide x) { return std::sqrt(x); }, 0);
    case Operation::exp:
      return monotonic(a, [](Wide x) { return std::exp(x); });
    case Operation::log:
      return monotonic(
          a, [](Wide x) { return std::log(x); }, 0);
    case Operation::log10:
      return monotonic(
          a, [](Wide x) { return std::log10(x); }, 0);
    case Operation::sin:
      return bound_wave(a, [](Wide x) { return std::sin(x); });
    case Operation::cos:
      return bound_wave(a, [](Wide x) { return std::cos(x); });
    case Operation::tan:
      if (a.lies_within(-1.57, 1.57)) return monotonic(a, [](Wide x) { return std::tan(x); });
      return between(-kInfinity, kInfinity, !is_finite(a));
    case Operation::atan:
      return monotonic(a, [](Wide x) { return std::atan(x); });
    case Operation::sinh:
      return monotonic(a, [](Wide x) { return std::sinh(x); });
    case Operation::cosh:
      return monotonic(sizes_in(a), [](Wide x) { return std::cosh(x); });
    case Operation::tanh:
      return monotonic(a, [](Wide x) { return std::tanh(x); });
    case Operation::asin:
      return monotonic(
          a, [](Wide x) { return std::asin(x); }, -1, 1);
    case Operation::acos:
      return monotonic(
          a, [](Wide x) { return std::acos(x); }, -1, 1);
    case Operation::add:
      return by_corners(a, b, std::plus());
    case Operation::subtract:
      return by_corners(a, b, std::minus());
    case Operation::multiply:
      return by_corners(a, b, std::multiplies());
    case Operation::divide:
      return b.contains(0) ? Interval() : by_corners(a, b, std::divides());
    case Operation::modulo:
      return bound_modulo(a, b);
    case Operation::power:
      return bound_power(a, b);
    case Operation::atan2:
      // The angle jumps only across the negative half of the first axis.
      if (a.contains(0) && b.low <= 0) return between(-kPi, kPi);
      return by_corners(a, b, [](Wide y, Wide x) { return std::atan2(y, x); });
    case Operation::minimum:
      return between(std::min(a.low, b.low), std::min(a.high, b.high));
    case Operation::maximum:
      return between(std::max(a.low, b.low), std::max(a.high, b.high));
    case Operation::hypot:
      return bound_hypot(operands);
    default:
      return a;
  }
}

// A number that no rounding of `end` to a double goes below. The sign stays as it is.
Wide lowered(Wide end) {
  using Limits = std::numeric_limits<double>;
  // Enough for the longest sum of squares that an expression can hold.
  constexpr Wide kSlack = 0x1p-42;
  if (end == 0) return 0;
  if (std::abs(end) < Limits::min()) return end > 0 ? 0 : -Limits::min();
  const Wide lower = end * (end > 0 ? 1 - kSlack : 1 + kSlack);
  return lower < Limits::lowest() ? -kInfinity : std::min<Wide>(lower, Limits::max());
}

}  // namespace

Interval Interval::of_zone(riffle_type type, const Zone& zone) {
  const KeyRange all = comparable_keys(type);
  const KeyRange keys = zone.keys.intersect(all);
  // A block's keys take in those of NaN.
  const bool has_nan = is_float(type) && (zone.has_nan || zone.keys.high > all.high);
  if (keys.empty()) return {kInfinity, -kInfinity, has_nan, is_integer(type)};
  return {exact_value(type, keys.low), exact_value(type, keys.high), has_nan, is_integer(type)};
}

Interval bound_result(Operation operation, std::span<const Interval> operands, bool of_integers) {
  if (operation == Operation::to_wide) return operands.front();
  const bool has_nan = std::ranges::any_of(operands, &Interval::has_nan);
  Interval result = std::ranges::any_of(operands, &Interval::empty)
                        ? kOnlyNan
                        : bound_numbers(operation, operands);
  result.has_nan |= has_nan;
  // IEEE lets these two ignore a NaN: as in 1 ** NaN, and beside an infinite length.
  if (has_nan && (operation == Operation::power || operation == Operation::hypot)) {
    const Wide special = operation == Operation::power ? 1 : kInfinity;
    result.low = std::min(result.low, special);
    result.high = std::max(result.high, special);
  }
  if (result.empty()) return kOnlyNan;

  result.is_whole = of_integers && std::ranges::all_of(operands, &Interval::is_whole) &&
                    (operation != Operation::power || operands.back().low >= 0);
  const bool is_exact = result.is_whole && operation != Operation::power &&
                        fits_64_bits(result.low) && fits_64_bits(result.high);
  if (is_exact) return result;
  result.low = lowered(result.low);
  result.high = -lowered(-result.high);
  if (result.is_whole) {
    result.low = std::ceil(result.low);
    result.high = std::floor(result.high);
  }
  return result;
}

}  // namespace riffle
