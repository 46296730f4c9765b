// Finds a column's keys by their rank where the indexes cannot: exactly, in bounded memory, by a
// few scans.
//
// Each scan counts the keys between cuts. The next cuts only the cells that hold a wanted rank, and
// reads only from the first of them to the last, until they are single keys or fit in memory.
#pragma once

#include "query/scan/selection.h"

namespace riffle {

class RankScan {
 public:
  // Makes the first scan. `step` outlives this.
  RankScan(StepReader& step, Selection selection, Column column);

  uint64_t count() const;

  // For each of these ascending, distinct ranks, the key that comes after so many others.
  std::vector<Key> keys_at(std::span<const uint64_t> ranks) &&;

 private:
  // The keys of ranks `before` to before + count - 1, and which of the wanted ranks are there.
  struct Cell {
    KeyRange keys;
    uint64_t before;
    uint64_t count;
    std::vector<size_t> wanted;
  };

  void count_between(const std::vector<Cell>& cells);
  std::vector<Cell> cells_of(std::span<const uint64_t> ranks, std::span<const size_t> wanted) const;
  std::vector<Key> collect(const std::vector<Cell>& cells, uint64_t count);
  Selection spanning(const std::vector<Cell>& cells) const;
  void check(bool scans_agree) const;

  StepReader& step_;
  Selection selection_;
  Column column_;
  // Of the latest scan, which left out the first `before_` keys.
  std::vector<Key> cuts_;
  std::vector<uint64_t> counts_;
  uint64_t before_ = 0;
};

}  // namespace riffle
