// Riffle's sort, as one call on one thread.
#pragma once

#include "libindex/row_sort.h"

namespace riffle::bench {

// The scratch memory that sort_by_key needs for each row.
inline size_t key_sort_memory(const KeyedSchema& schema) {
  return 2 * RowSorter::memory_per_row(schema);
}

// Fills `order` with the numbers of as many rows in key order, and `keys` too unless it is null.
inline void sort_by_key(const KeyedSchema& schema, const uint8_t* rows, std::span<uint32_t> order,
                        Key* keys, MutableBytes scratch) {
  const Workers workers(1);
  RowSorter sorter(schema, scratch.first(scratch.size() / 2), workers);
  sorter.add(rows, order.size());
  sorter.sort(scratch.last(scratch.size() / 2), order.data(), keys);
}

}  // namespace riffle::bench
