// From amounts to colours.
#pragma once

#include <limits>
#include <string>

#include "apps/riffle/plot/axis.h"
#include "apps/riffle/plot/raster.h"

namespace riffle::plot {

// The viridis colour map, from dark at 0 to light at 1, as "#rrggbb".
std::string ramp(double fraction);

// For one of several lines that come in an order.
std::string line_colour(size_t index, size_t count);

// The least and greatest of some amounts, leaving out those that are 0 or not finite.
struct Extent {
  void include(double amount);
  void include(const Cells& cells);

  bool empty() const { return low > high; }
  bool has_both_signs() const { return low < 0 && high > 0; }

  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  bool has_non_finite = false;
};

struct ColourScale {
  static constexpr int kLevels = 48;

  // Logarithmic if the amounts have one sign and span decades. With both signs, 0 is in the middle.
  static ColourScale fitted(std::string title, const Extent& extent);

  // Which of `levels` equal parts of the axis holds a finite amount.
  int level_of(double amount, int levels = kLevels) const;
  std::string colour(int level) const;

  Axis axis;
  bool diverges = false;
};

}  // namespace riffle::plot
