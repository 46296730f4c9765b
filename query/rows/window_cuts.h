// Divides a range of keys into windows whose records are likely to fit in memory.
#pragma once

#include "query/rows/row_stream.h"

namespace riffle {

struct KeyWindow {
  KeyRange keys;
  bool likely_fits = false;
};

// Each gives ascending windows that together are `keys`. A key that is frequent enough to fill a
// window gets one to itself.

// For about `rows` rows each, as far as the block indexes of `runs` tell. A range that would take
// very many is cut into fewer, which have to be cut again.
std::vector<KeyWindow> cut_by_indexes(StepReader& step, std::span<const RunRef> runs, KeyRange keys,
                                      uint64_t rows);

// For a window that did not fit after all, from those of its rows that did: at least eight.
std::vector<KeyWindow> cut_by_rows(const KeyedSchema& schema, const RowBatch& rows, KeyRange keys);

}  // namespace riffle
