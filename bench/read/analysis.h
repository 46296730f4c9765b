// The questions behind a paper's figures, each of which needs only a few fields.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "bench/harness/trace.h"

namespace riffle::bench {

// In the order of kAnalysisNames.
enum class AnalysisKind {
  spectrum,     // the weight in kSpectrumBins bins of the key, of equal ratio
  moments,      // the total weight, and the weighted mean and variance of ux
  phase_space,  // the weight in kPhaseBins × kPhaseBins cells of x and ux, x outermost
  expression,   // the number of records in kSpectrumBins equal bins of sqrt(x² + y² + z²)
  band,         // the number of records in a band of ux that holds 1% of them
  box,          // the same for a box of x, y and z, a tenth of the records wide in each
};

constexpr std::array<const char*, 6> kAnalysisNames{"spectrum",   "moments", "phase-space",
                                                    "expression", "band",    "box"};
constexpr size_t kSpectrumBins = 100;
constexpr size_t kPhaseBins = 128;
// What `expression` has in place of a field.
constexpr const char* kRadius = "sqrt(x**2 + y**2 + z**2)";

// The values of a field from `low` up to, but not including, `high`.
struct Extent {
  std::string field;
  double low;
  double high;

  bool contains(double value) const { return value >= low && value < high; }
  double bins_per_unit(size_t bins) const { return static_cast<double>(bins) / (high - low); }
};

using Totals = std::vector<double>;

struct Analysis {
  // Chooses the extents, and finds the answer by brute force. The trace must be analysable().
  Analysis(const Trace& trace, AnalysisKind kind, uint64_t number);

  // Fails unless the totals are the answer, but for the rounding of sums.
  void expect(const Totals& totals, std::string_view who) const;

  AnalysisKind kind;
  std::vector<Extent> extents;
  Totals answer;
};

// The totals of `moments`, from the sums of w, w ux and w ux².
inline Totals moments_of(double weight, double first, double second) {
  const double mean = first / weight;
  return {weight, mean, second / weight - mean * mean};
}

}  // namespace riffle::bench
