// Finds the key order of packed records without moving them.
#pragma once

#include "formats/schema/key_order.h"
#include "formats/schema/schema.h"
#include "libindex/pair_sort.h"

namespace riffle {

// Sets pairs[first], pairs[first + 1], ... to the key and number of each of `count` values, as
// NarrowPair or WidePair. For a descending sort the keys are inverted. Returns their range.
KeyRange extract_pairs(riffle_type type, StridedValues values, size_t first, size_t count,
                       void* pairs, bool descending = false);

// Takes the keys of rows as they come, best while those are in the cache, and then sorts them.
class RowSorter {
 public:
  // For each row: in `pairs`, and as much again in the scratch.
  static size_t memory_per_row(const KeyedSchema& schema) {
    return pair_size(schema.key_field().size());
  }

  // All arguments outlive the sorter.
  RowSorter(const KeyedSchema& schema, MutableBytes pairs, const Workers& workers)
      : schema_(schema), pairs_(pairs), workers_(workers) {}

  size_t size() const { return size_; }
  void clear() {
    size_ = 0;
    bounds_ = KeyRange::none();
  }
  // The rows are numbered on from size().
  void add(const uint8_t* rows, size_t count);

  // Fills `order` with the rows' numbers in key order, equal keys as they came; and `keys`, unless
  // it is null, with their keys in that order. Either may lie in `pairs`. The sorter is then empty.
  void sort(MutableBytes scratch, uint32_t* order, Key* keys);

 private:
  const KeyedSchema& schema_;
  MutableBytes pairs_;
  const Workers& workers_;
  size_t size_ = 0;
  KeyRange bounds_ = KeyRange::none();
};

}  // namespace riffle
