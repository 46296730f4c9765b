// What the aggregates are taken of, and the axes of histograms.
#pragma once

#include "query/aggregate/bin_edges.h"
#include "query/rows/cursor.h"

namespace riffle {

// The numeric column that an option names, with its exact type, if the option is set.
std::optional<Column> column_option(Execution& execution, const Options& options,
                                    std::string_view option);
// That of the option "field".
Column column_or_key(Execution& execution, const Options& options);

inline bool wants_outside(const Options& options) {
  return !options.text("outside") || options.flag("outside");
}

struct Axis {
  Column column;
  BinChoice choice;
};

// It may take one pass over the steps. All shards of a query get the same bins, so that their
// histograms add up.
std::vector<BinEdges> choose_edges(Execution& execution, const std::vector<Axis>& axes);

// As many as a batch would hold if it had five columns to itself.
size_t bins_in_batch(const Execution& execution);

// Rows of one column, which is named as that of the axis.
std::unique_ptr<Cursor> edge_cursor(const Execution& execution, const Column& column,
                                    const BinEdges& edges);

}  // namespace riffle
