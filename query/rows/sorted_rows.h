// Sorts any number of rows in bounded memory: in a window if they fit, and otherwise through a
// temporary file.
#pragma once

#include "query/rows/row_merger.h"

namespace riffle {

class SortedRows final : public RowStream {
 public:
  // `memory` is at least 768 KiB. `execution` outlives it.
  SortedRows(Execution& execution, size_t memory, WindowShape shape)
      : execution_(execution), window_(execution.dataset(), memory, std::move(shape)) {}

  // It is free for other uses while this holds no rows.
  RowWindow& window() { return window_; }

  // So many rows go through the file only once, with some to spare.
  uint64_t rows_in_one_merge() const {
    return RowMerger::most_inputs(window_) * window_.capacity() / 8 * 7;
  }

  // Adds the matches of `first`, which fits an empty window, and of all plans to come.
  void add(ScanPlanner& planner, ReadPlan first = {});
  // The same for one that holds no rows, but only if they all fit the window.
  bool add_if_fitting(ScanPlanner& planner);
  // Adds rows of the shape's one step.
  void add(RowBatch rows);
  // After the last add. Equal keys come in the order in which they were added. Once it has given an
  // empty batch, it can be used anew.
  RowBatch next() override;
  // Whether it is known that no batch is to come.
  bool empty() const { return !merger_ && window_.room() == window_.capacity(); }

 private:
  // Filling the last of the window would take ever smaller plans.
  bool is_full() const { return window_.room() <= window_.capacity() / 16; }
  // Returns the rows that now fit.
  size_t make_room();

  Execution& execution_;
  RowWindow window_;
  std::optional<RowMerger> merger_;
  bool is_merging_ = false;
};

}  // namespace riffle
