// Ascending cuts divide the keys into cells: cell i + 1 starts at cut i.
#pragma once

#include <span>
#include <vector>

#include <array>
#include <bit>
#include <utility>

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

// The same for very many keys: a table leaves only a few cuts to search.
class CellFinder {
 public:
  // `cuts` outlives it.
  explicit CellFinder(std::span<const Key> cuts) : cuts_(cuts) {
    if (cuts.empty()) return;
    // The last cut is often NaN's, far from the others.
    low_ = cuts.front();
    const Key width = cuts[cuts.size() - (cuts.size() > 1 ? 2 : 1)] - low_;
    shift_ = static_cast<unsigned>(std::bit_width(width / kSlots));
    last_ = width >> shift_;
    size_t first = 0;
    for (size_t slot = 0; slot <= last_; ++slot) {
      size_t end = first;
      while (end < cuts.size() && slot_of(cuts[end]) == slot) ++end;
      searched_ = std::max(searched_, end - first);
      firsts_[slot] = static_cast<uint32_t>(std::exchange(first, end));
    }
    if (is_crowded()) {
      firsts_[last_ + 1] = static_cast<uint32_t>(cuts.size());
      return;
    }
    for (uint32_t& start : firsts_) start = std::min<size_t>(start, cuts.size() - searched_);
  }

  size_t operator()(Key key) const {
    const size_t slot = slot_of(key);
    const size_t first = firsts_[slot];
    return first +
           cell_of(cuts_.subspan(first, is_crowded() ? firsts_[slot + 1] - first : searched_), key);
  }

 private:
  static constexpr size_t kSlots = 8192;

  // Searching equally many cuts for every key takes no branch, but pays only while they are few.
  bool is_crowded() const { return searched_ > 64; }
  size_t slot_of(Key key) const { return std::min((std::max(key, low_) - low_) >> shift_, last_); }

  std::span<const Key> cuts_;
  Key low_ = 0;
  unsigned shift_ = 0;
  Key last_ = 0;  // slot
  size_t searched_ = 0;
  std::array<uint32_t, kSlots + 1> firsts_{};
};

// Cuts a range at its ends, and into at most `parts` of equal width.
inline void add_cuts(KeyRange keys, size_t parts, std::vector<Key>& cuts) {
  const Key width = parts == 1 ? 0 : (keys.high - keys.low) / parts + 1;
  cuts.push_back(keys.low);
  while (width > 0 && keys.high - cuts.back() >= width) cuts.push_back(cuts.back() + width);
  if (keys.high != KeyRange().high) cuts.push_back(keys.high + 1);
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
  CellTotals(size_t cells, size_t threads) : cells_(cells), per_thread_(threads) {}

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
