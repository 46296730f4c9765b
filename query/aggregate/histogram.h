// Exact histograms of each step's records, on shared bins.
#pragma once

#include "query/aggregate/bin_edges.h"
#include "query/aggregate/bin_window.h"
#include "query/rows/cursor.h"

namespace riffle {

// `execution` outlives this and its cursors, which do not need this.
class Histogram {
 public:
  // Fixes the bins, which may take a pass over the steps. The options are those of
  // riffle_query_histogram.
  Histogram(Execution& execution, const Options& options);

  // The two results of riffle_query_histogram_rows.
  std::unique_ptr<Cursor> edge_cursor() const;
  std::unique_ptr<Cursor> count_cursor() const;
  // The result of riffle_query_histogram.
  Values values() const;

 private:
  Execution& execution_;
  Binning binning_;
  BinEdges edges_;
};

}  // namespace riffle
