// Ascending cuts divide the keys into cells: cell i + 1 starts at cut i.
#pragma once

#include <span>
#include <vector>

#include "formats/schema/key_order.h"

namespace riffle {

// The number of cuts at or below the key. It has no branches, as they could not be predicted.
inline size_t cell_of(std::span<const Key> cuts, Key key) {
  if (cuts.empty()) return 0;
  size_t first = 0;
  for (size_t size = cuts.size(); size > 1; size -= size / 2) {
    first += cuts[first + size / 2] <= key ? size / 2 : 0;
  }
  return first + (cuts[first] <= key ? 1 : 0);
}

// Of a cell that is not empty.
inline KeyRange keys_of_cell(std::span<const Key> cuts, size_t cell) {
  return {cell == 0 ? 0 : cuts[cell - 1], cell == cuts.size() ? KeyRange().high : cuts[cell] - 1};
}

// Calls visit(cell, keys) for each cell that holds some of these ascending keys.
template <typename Visit>
void split_by_cell(std::span<const Key> cuts, std::span<const Key> keys, Visit visit) {
  while (!keys.empty()) {
    const size_t cell = cell_of(cuts, keys.front());
    const Key high = keys_of_cell(cuts, cell).high;
    size_t count = keys.back() <= high ? keys.size() : 1;
    while (count < keys.size() && keys[count] <= high) ++count;
    visit(cell, keys.first(count));
    keys = keys.subspan(count);
  }
}

// A total for each cell, with a copy for each thread.
template <typename Total>
class CellTotals {
 public:
  CellTotals(std::span<const Key> cuts, size_t threads)
      : cells_(cuts.size() + 1), per_thread_(threads) {}

  Total* of_thread(size_t thread) {
    // The margin keeps different threads' totals off the same cache line.
    if (per_thread_[thread].empty()) per_thread_[thread].resize(cells_ + 64 / sizeof(Total) + 1);
    return per_thread_[thread].data();
  }

  // Reuses one thread's vector for the result.
  std::vector<Total> sum() && {
    std::vector<Total> totals;
    for (std::vector<Total>& own : per_thread_) {
      if (totals.empty()) totals.swap(own);
      for (size_t cell = 0; !own.empty() && cell < cells_; ++cell) totals[cell] += own[cell];
    }
    totals.resize(cells_);
    return totals;
  }

 private:
  size_t cells_;
  std::vector<std::vector<Total>> per_thread_;
};

}  // namespace riffle
