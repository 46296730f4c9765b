// The key's histogram for every step, on bins that suit the keys.
//
// Bins are linear unless that would crowd most keys around 0. Then they are logarithmic on each
// side of 0 that has keys, and the keys that are exactly 0 get a bin of their own.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/handles/handles.h"
#include "apps/riffle/plot/axis.h"
#include "apps/riffle/report/history.h"

namespace riffle::report {

struct Spectrum {
  // For each step, bins of equal width along `axis`. Empty if no key is finite.
  std::vector<std::vector<double>> counts;
  // The same bins' sums of the history's weight, if it has one.
  std::vector<std::vector<double>> weights;
  plot::Axis axis;
  std::string binning;  // the bins, in words
  uint64_t zeros = 0;
  uint64_t not_finite = 0;
};

Spectrum measure_spectrum(const api::Dataset& dataset, const History& history);

}  // namespace riffle::report
