#include "apps/riffle/plot/colour_scale.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace riffle::plot {
namespace {

std::string between(std::span<const int> samples, double fraction) {
  const int last = static_cast<int>(samples.size()) - 1;
  const double at = std::clamp(fraction, 0.0, 1.0) * last;
  const int below = std::min(static_cast<int>(at), last - 1);
  std::string colour = "#";
  for (const int shift : {16, 8, 0}) {
    const auto sample = [&](int index) { return (samples[index] >> shift) & 0xff; };
    const long level = std::lround(std::lerp(sample(below), sample(below + 1), at - below));
    for (const long digit : {level / 16, level % 16}) colour += "0123456789abcdef"[digit];
  }
  return colour;
}

}  // namespace

std::string ramp(double fraction) {
  // Nine samples of viridis, by Nathaniel Smith, Stefan van der Walt and Eric Firing (CC0).
  constexpr std::array kSamples = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                   0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  return between(kSamples, fraction);
}

// The map's lightest colours are too faint for a line on white.
std::string line_colour(size_t index, size_t count) {
  return ramp(count > 1 ? 0.8 * index / (count - 1) : 0.25);
}

void Extent::include(double amount) {
  if (!std::isfinite(amount)) {
    has_non_finite = true;
  } else if (amount != 0) {
    low = std::min(low, amount);
    high = std::max(high, amount);
  }
}

void Extent::include(const Cells& cells) {
  for (const std::vector<double>& column : cells) {
    for (const double amount : column) include(amount);
  }
}

ColourScale ColourScale::fitted(std::string title, const Extent& extent) {
  const double low = extent.low;
  const double high = extent.high;
  if (extent.empty()) return {linear_axis(std::move(title), 0, 1)};
  if (extent.has_both_signs()) {
    const double reach = std::max(-low, high);
    return {linear_axis(std::move(title), -reach, reach), true};
  }
  if (spans_decades(low, high)) return {log_axis(std::move(title), low, high)};
  const bool whole = low == std::floor(low) && high == std::floor(high);
  return {linear_axis(std::move(title), std::min(low, 0.0), std::max(high, 0.0), whole)};
}

int ColourScale::level_of(double amount, int levels) const {
  return static_cast<int>(std::clamp(axis.place(amount) * levels, 0.0, levels - 1.0));
}

std::string ColourScale::colour(int level) const {
  // Blue to red through a grey that still differs from the white of an empty bin.
  constexpr std::array kDiverging = {0x123a7a, 0x4f94cd, 0xdcdcdc, 0xe0795a, 0x8a1020};
  const double fraction = level / (kLevels - 1.0);
  return diverges ? between(kDiverging, fraction) : ramp(fraction);
}

}  // namespace riffle::plot
