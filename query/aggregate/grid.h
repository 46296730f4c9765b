// Exact histograms of each step's records over several axes, on shared bins.
#pragma once

#include "query/aggregate/axis.h"

namespace riffle {

// `execution` outlives this and its cursors, which do not need this.
class Grid {
 public:
  static constexpr size_t kMostAxes = 3;
  static constexpr int64_t kMostBinsOnAxis = 1 << 14;
  static constexpr size_t kMostBins = 1 << 24;

  static void check_axis_count(size_t count);

  // Fixes the bins, which may take a pass over the steps. The options are those of
  // riffle_query_grid.
  Grid(Execution& execution, std::span<const Options> axes, const Options& options);

  // The results of riffle_query_grid.
  std::unique_ptr<Cursor> edge_cursor(size_t axis) const;
  std::unique_ptr<Cursor> count_cursor() const;

 private:
  Execution& execution_;
  std::optional<Column> weight_;
  bool outside_;
  std::vector<Axis> axes_;
  std::vector<BinEdges> edges_;
};

}  // namespace riffle
