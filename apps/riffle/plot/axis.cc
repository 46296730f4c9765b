#include "apps/riffle/plot/axis.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "apps/terminal/quantities.h"
#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle::plot {
namespace {

// The span between two doubles can overflow a double.
using Wide = long double;

// The smallest 1, 2 or 5 times a power of ten that is at least `least`.
Wide round_stride(Wide least) {
  const Wide power = std::pow(Wide{10}, std::floor(std::log10(least)));
  for (const int factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

std::string with_minus_sign(std::string number) {
  return number.starts_with('-') ? number.replace(0, 1, "−") : number;
}

// So that 0.0001 does not follow 9e-05. The value has at most `digits` significant digits.
std::string with_exponent(double value, int digits) {
  std::array<char, 32> text;
  const double short_value =
      parse_number<double>(terminal::format_significant(value, digits)).value_or(value);
  return {text.data(),
          std::to_chars(text.begin(), text.end(), short_value, std::chars_format::scientific).ptr};
}

}  // namespace

Axis linear_axis(std::string title, double low, double high, bool whole, double reach) {
  const Wide span = Wide{high} - low;
  Axis axis{std::move(title), [=](double value) { return (Wide{value} - low) / span; }, {}};
  const Wide stride = round_stride(std::max(span / 7, Wide{whole ? 1.0 : 0.0}));
  const Wide largest = std::max(std::abs(low), std::abs(high));
  // Fewer digits turn all of an axis's large numbers to exponents, not just the longer ones.
  const int digits =
      std::clamp(static_cast<int>(std::log10(largest / stride)) + 2, largest < 1e6 ? 6 : 1, 17);
  const Wide first = std::ceil((low - reach * span) / stride);
  for (int i = 0; i <= 7; ++i) {
    const auto value = static_cast<double>((first + i) * stride);
    if (axis.place(value) > 1 + reach) break;
    if (std::isinf(value)) continue;
    const bool is_tiny = value != 0 && largest < 1e-3;
    axis.ticks.push_back({std::clamp(axis.place(value), 0.0, 1.0),
                          with_minus_sign(is_tiny ? with_exponent(value, digits)
                                                  : terminal::format_significant(value, digits))});
  }
  return axis;
}

Axis log_axis(std::string title, double low, double high, int tick_count) {
  const double from = std::log10(std::abs(low));
  const double to = std::log10(std::abs(high));
  Axis axis{std::move(title),
            [=](double value) { return (std::log10(std::abs(value)) - from) / (to - from); },
            {}};
  const std::string sign = low < 0 ? "−" : "";
  // Over few decades near 1, plain numbers read better and can be closer together.
  if (3 * std::abs(to - from) <= tick_count - 2 && std::max(std::abs(from), std::abs(to)) < 4) {
    for (const int factor : {1, 2, 5}) {
      for (int power = -4; power < 4; ++power) {
        const double value = factor * std::pow(10.0, power);
        if (std::abs(axis.place(value) - 0.5) > 0.5 + 1e-6) continue;
        axis.ticks.push_back({axis.place(value), sign + terminal::format_significant(value, 4)});
      }
    }
    return axis;
  }
  const auto stride =
      static_cast<int>(round_stride(std::max(1.0, std::abs(to - from) / tick_count)));
  const auto first = static_cast<int>(std::ceil(std::min(from, to) / stride - 1e-6));
  for (int power = first * stride; power <= std::max(from, to) + 1e-6; power += stride) {
    axis.ticks.push_back({(power - from) / (to - from), sign + (power == 0 ? "1" : "10"),
                          power == 0 || power == 1 ? "" : with_minus_sign(concat(power))});
  }
  return axis;
}

Axis with_enough_ticks(Axis axis, double low, double high) {
  if (axis.ticks.size() >= 2) return axis;
  axis.ticks = linear_axis("", low, high).ticks;
  for (Tick& tick : axis.ticks) tick.position = axis.place(std::lerp(low, high, tick.position));
  return axis;
}

bool spans_decades(double low, double high) {
  return std::abs(std::log10(std::abs(high)) - std::log10(std::abs(low))) >= 2;
}

Axis step_axis(std::span<const int64_t> steps) {
  const auto count = static_cast<double>(steps.size());
  Axis axis{"step", [count](double index) { return (index + 0.5) / count; }, {}};
  const auto stride = static_cast<size_t>(round_stride(std::max(1.0, count / 7)));
  for (size_t index = 0; index < steps.size(); index += stride) {
    axis.ticks.push_back({axis.place(index), with_minus_sign(concat(steps[index]))});
  }
  return axis;
}

}  // namespace riffle::plot
