// Everything that `riffle` prints as JSON. Each text ends with a newline.
//
// Integers are exact. JSON has no numbers for NaN and the infinities, so they are the strings
// "NaN", "Infinity" and "-Infinity". Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "apps/riffle/histogram_rows.h"

namespace riffle::cli {

// A step that cannot be read gets a member "error", whose message is also added to `problems`.
std::string info_json(const api::Dataset& dataset, std::string& problems);

// Writes to standard output as the rows come.
void print_histogram_json(HistogramRows& histogram);

std::string explain_json(const std::map<std::string, uint64_t>& counters, double seconds);

}  // namespace riffle::cli
