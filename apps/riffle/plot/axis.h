// Where values fall along one side of a chart, and which of them get a label.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace riffle::plot {

struct Tick {
  double position = 0;
  std::string label;
  std::string exponent{};  // drawn raised, after the label
};

// Positions run from 0 to 1. Of two ticks that would overlap, a chart draws the earlier.
struct Axis {
  std::string title;
  std::function<double(double value)> place;
  std::vector<Tick> ticks;
};

// low < high. With `whole`, ticks are at integers only. A tick that lies beyond an end by at most
// `reach`, as a share of the axis, stands at that end.
Axis linear_axis(std::string title, double low, double high, bool whole = false,
                 double reach = 1e-9);

// low < high, both on one side of 0. `tick_count` is the most powers of ten to label.
Axis log_axis(std::string title, double low, double high, int tick_count = 12);

// A logarithmic axis from `low` to `high` that is too short for two ticks takes a linear one's.
Axis with_enough_ticks(Axis axis, double low, double high);

// Whether values of one sign differ by enough to call for a logarithmic axis.
bool spans_decades(double low, double high);

// Gives each step an equal width, however its numbers are spaced. The value to place is an index.
Axis step_axis(std::span<const int64_t> steps);

}  // namespace riffle::plot
