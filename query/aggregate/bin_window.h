// As many of a histogram's bins as fit in memory, and a step's totals for them.
#pragma once

#include "query/aggregate/bin_edges.h"
#include "query/scan/selection.h"

namespace riffle {

// What a histogram adds up.
struct Binning {
  Column column;
  std::optional<Column> weight;
  bool outside;  // whether totals are wanted for what lies in no bin
};

// It slides from the first bins to the last. Each position reads the step anew, but for the key
// only the part of it that these bins span.
class BinWindow {
 public:
  // `edges` is at its start.
  BinWindow(const Execution& execution, const BinEdges& edges, const Binning& binning);

  // From the last bins, it goes back to the first.
  void slide();

  size_t first() const { return first_; }
  size_t size() const { return edges_.size() - 1; }
  bool is_last() const { return first_ + size() == all_.bins(); }
  // One more than the bins.
  const std::vector<double>& edges() const { return edges_; }

  // Totals for below the first bin, each bin, above the last bin and NaN: counts, or with a weight
  // the bits of doubles. The outer ones hold only where the window reaches that end. `step` is
  // null if it is lost.
  std::vector<uint64_t> totals(StepReader* step) const;

 private:
  void fill();
  KeyRange spanned_keys() const;
  std::vector<uint64_t> add_up(StepReader& step) const;

  Binning binning_;
  riffle_type type_;
  size_t capacity_;
  BinEdges all_;
  BinEdges rest_;  // those after edges_
  size_t first_ = 0;
  std::vector<double> edges_;
  std::vector<Key> cuts_;
};

}  // namespace riffle
