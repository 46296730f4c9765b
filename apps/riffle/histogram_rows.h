// A histogram as it streams from the library, since one of many bins and steps may not fit in
// memory.
#pragma once

#include <array>

#include "apps/handles/handles.h"
#include "formats/base/function_ref.h"

namespace riffle::cli {

// The totals that end each step, in their order.
inline constexpr std::array kUnbinned = {"below", "above", "nan"};

// Consecutive bins of one step, or its three totals of kUnbinned.
struct BinBatch {
  const int64_t* steps;
  int64_t first_bin;
  const double* lows;
  const double* highs;
  api::Value counts;

  bool starts_step() const { return first_bin == 0; }
  bool ends_step() const { return first_bin == RIFFLE_BIN_BELOW; }
  double amount(size_t row) const {
    return counts.type == RIFFLE_F64
               ? static_cast<const double*>(counts.data)[row]
               : static_cast<double>(static_cast<const uint64_t*>(counts.data)[row]);
  }
};

// The edges and the counts can each be visited once.
class HistogramRows {
 public:
  HistogramRows(const api::Query& query, const api::Options& options) {
    riffle_cursor* edges = nullptr;
    counts_ = api::Cursor(api::result_of<riffle_cursor*>(riffle_query_histogram_rows, query.get(),
                                                         options.get(), &edges));
    edges_ = api::Cursor(edges);
  }

  api::Field field() const { return edges_.fields().front(); }
  riffle_type count_type() const { return counts_.fields().back().type; }

  void for_each_edges(FunctionRef<void(std::span<const double>)> visit) {
    while (const size_t rows = edges_.next()) visit({edges_.column<double>(0), rows});
  }

  void for_each_batch(FunctionRef<void(const BinBatch&)> visit) {
    const riffle_type type = count_type();
    while (const size_t rows = counts_.next()) {
      visit({counts_.column<int64_t>(0),
             *counts_.column<int64_t>(1),
             counts_.column<double>(2),
             counts_.column<double>(3),
             {type, counts_.column(4), rows}});
    }
  }

 private:
  api::Cursor edges_{nullptr};
  api::Cursor counts_{nullptr};
};

}  // namespace riffle::cli
