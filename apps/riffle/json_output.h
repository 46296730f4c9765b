// Everything that `riffle` prints as JSON. Each text ends with a newline.
//
// Integers are exact. JSON has no numbers for NaN and the infinities, so they are the strings
// "NaN", "Infinity" and "-Infinity". Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "apps/riffle/histogram_rows.h"
#include "apps/riffle/moment_row.h"

namespace riffle::cli {

// A step that cannot be read gets a member "error", whose message is also added to `problems`.
std::string info_json(const api::Dataset& dataset, std::string& problems);

// These write to standard output as the rows come. `next_step` moves `row` on, and is 0 at the end.
void print_histogram_json(HistogramRows& histogram);
void print_moments_json(const MomentRow& row, FunctionRef<size_t()> next_step);

std::string explain_json(const std::map<std::string, uint64_t>& counters,
                         const std::vector<std::string>& plan, double seconds);

}  // namespace riffle::cli
