// Divides a range of keys into windows whose records are read and sorted together.
#pragma once

#include "query/rows/row_stream.h"

namespace riffle {

struct KeyWindow {
  KeyRange keys;
  bool is_final = false;  // it has about as many rows as was asked
};

// Ascending windows that together are `keys`, for about `rows` rows each, as far as the block
// indexes of `runs` tell. A key that is frequent enough to fill a window gets one to itself. A
// range that would take very many is cut into fewer, which have to be cut again.
std::vector<KeyWindow> cut_by_indexes(StepReader& step, std::span<const RunRef> runs, KeyRange keys,
                                      uint64_t rows);

// The most rows that one block from each of the runs around some key has. That many are read twice
// at a bound between windows.
uint64_t rows_at_a_bound(std::span<const RunRef> runs, KeyRange keys);

}  // namespace riffle
