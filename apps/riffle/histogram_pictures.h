// A histogram's rows on their way into a picture: an SVG file, or maps in text.
#pragma once

#include <span>
#include <string>

#include "apps/riffle/commands.h"
#include "apps/riffle/histogram_rows.h"

namespace riffle::cli {

// By the path's ending.
bool is_picture(const std::string& path);

// Spectra for one axis, and otherwise maps of the first two, summed over a third.
void write_histogram_picture(const HistArguments& arguments, std::span<const AxisChoice> axes,
                             Question& question);

// The same maps in shaded characters, `columns` wide, as the steps come.
void print_histogram_maps(const HistArguments& arguments, std::span<const AxisChoice> axes,
                          HistogramRows& histogram, size_t columns);

}  // namespace riffle::cli
