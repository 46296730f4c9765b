// The edges of a histogram's bins, and the keys at which they fall.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/base/options.h"
#include "formats/schema/key_order.h"

namespace riffle {

// Gives the edges one after another, since a million may not fit in memory. They are finite and
// never descend.
class BinEdges {
 public:
  struct End {
    double typed;  // spaces the bins
    double edge;   // the same, or just beyond, to take in what a query's bound would
  };

  BinEdges(End low, End high, size_t bins, bool log);
  explicit BinEdges(std::shared_ptr<const std::vector<double>> listed);

  size_t bins() const { return bins_; }
  // For bins() + 1 calls.
  double next();
  // At once, and only before the first next().
  std::vector<double> all() const;

 private:
  size_t bins_;
  std::shared_ptr<const std::vector<double>> listed_;  // or else they follow from the rest
  bool log_ = false;
  long double from_ = 0;
  long double to_ = 0;
  double last_ = 0;
  double latest_ = 0;
  size_t given_ = 0;
};

// The options bins, range, log and edges, for a column of one type.
class BinChoice {
 public:
  static constexpr int64_t kMostBins = 1 << 20;

  BinChoice(const Options& options, riffle_type type, int64_t most_bins = kMostBins);

  size_t bins() const { return bins_; }

  // Whether an end of the range is left to the data.
  bool needs_extremes() const { return !listed_ && (!low_ || !high_); }
  // The keys that can be such an end.
  KeyRange eligible() const;

  // `extremes` spans the eligible keys that occur.
  BinEdges edges(KeyRange extremes) const;

 private:
  using End = BinEdges::End;
  std::pair<End, End> ends(KeyRange extremes) const;

  riffle_type type_;
  size_t bins_;
  bool log_;
  std::optional<End> low_;
  std::optional<End> high_;
  std::shared_ptr<const std::vector<double>> listed_;
};

// The first key of each bin, then of what is above them, then of NaN; as far as the type has keys.
// The last bin holds its upper edge only if it is `closed`.
void find_bin_starts(riffle_type type, const std::vector<double>& edges, bool closed,
                     std::vector<Key>& starts);

}  // namespace riffle
