// Turns the caller's strided columns into packed records, or finds that they already are.
#pragma once

#include <vector>

#include "formats/schema/schema.h"
#include "riffle/write.h"

namespace riffle {

class ColumnPacker {
 public:
  // `schema` outlives the packer.
  explicit ColumnPacker(const Schema& schema);

  // Checks the columns of one append of `count` records, and takes them as the source.
  void bind(const riffle_column* columns, size_t column_count, size_t count);

  // Record `first` and those after it, if they lie packed in the caller's memory; otherwise null.
  const uint8_t* packed(size_t first) const;
  void copy(size_t first, size_t count, uint8_t* out) const;

 private:
  const Schema& schema_;
  // Fields that are adjacent in the caller's memory too are one piece.
  std::vector<StridedValues> pieces_;
};

}  // namespace riffle
