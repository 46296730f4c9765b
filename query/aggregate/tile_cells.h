// The cell of each of a tile's values of one column; see cells.h.
#pragma once

#include "formats/base/number_kernels.h"
#include "query/scan/cells.h"
#include "query/scan/column_values.h"

namespace riffle {

// Where the cuts are evenly spaced, vector arithmetic places nearly all values, and only those next
// to a cut are compared with it. The result is exact either way.
class TileCells {
 public:
  // The arguments outlive it.
  TileCells(const StepReader& step, const Column& column, std::span<const Key> cuts);

  // They are valid until the thread's next call.
  std::span<uint32_t> of(const BlockMatches& block);

 private:
  struct Room {
    std::vector<double> doubles;
    std::vector<uint32_t> cells;
  };

  riffle_type type_;
  ColumnValues values_;
  CellFinder finder_;
  std::optional<EvenCuts> even_;
  std::vector<Room> per_thread_;
};

}  // namespace riffle
