// A histogram as it streams from the library, since one of many bins and steps may not fit in
// memory.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/handles/handles.h"
#include "formats/base/function_ref.h"

namespace riffle::cli {

// What is left out is the library's to choose.
struct AxisChoice {
  std::optional<std::string> field;
  std::optional<uint64_t> bins;
  std::optional<std::string> range;
  std::optional<std::string> edges;
  bool log = false;
};

// Consecutive bins of one step, or the totals that end it. Bins are numbered with the first axis
// outermost.
struct BinBatch {
  const int64_t* steps;
  int64_t first_bin;
  const double* lows;  // these two only with one axis
  const double* highs;
  api::Value counts;

  bool starts_step() const { return first_bin == 0; }
  bool ends_step() const { return first_bin < 0; }
  double amount(size_t row) const {
    return counts.type == RIFFLE_F64
               ? static_cast<const double*>(counts.data)[row]
               : static_cast<double>(static_cast<const uint64_t*>(counts.data)[row]);
  }
};

// Each axis's edges, and the counts, can be visited once.
class HistogramRows {
 public:
  // Without `outside`, the totals that end a step are 0, and their records need not be read.
  HistogramRows(api::Query& query, std::span<const AxisChoice> axes,
                const std::optional<std::string>& weight, bool outside);

  size_t axis_count() const { return edges_.size(); }
  api::Field field(size_t axis) const { return edges_[axis].fields().front(); }
  riffle_type count_type() const { return counts_.fields().back().type; }
  // The names of the totals that end each step, in their order.
  std::span<const char* const> unbinned() const;

  void for_each_edges(size_t axis, FunctionRef<void(std::span<const double>)> visit);
  std::vector<double> all_edges(size_t axis);
  void for_each_batch(FunctionRef<void(const BinBatch&)> visit);

 private:
  std::vector<api::Cursor> edges_;
  api::Cursor counts_{nullptr};
};

}  // namespace riffle::cli
