// A histogram of one axis, drawn in text.
#pragma once

#include <optional>
#include <string>

#include "apps/riffle/histogram_rows.h"

namespace riffle::cli {

// A block of lines for each step, at most `columns` wide where that leaves room for bars. Bars are
// scaled to a step's fullest bin, so the edges and one step's counts are kept in memory.
void print_histogram_bars(HistogramRows& histogram, const std::optional<std::string>& weight,
                          size_t columns);

}  // namespace riffle::cli
