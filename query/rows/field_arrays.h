// Some fields of a window of records, an array for each, and further arrays for ordering them.
#pragma once

#include "query/rows/column_arrays.h"
#include "query/rows/row_stream.h"
#include "query/scan/scan.h"

namespace riffle {

class FieldArrays {
 public:
  // `extra_sizes` has the size of each further array's elements.
  FieldArrays(Dataset& dataset, size_t memory, FieldList fields,
              std::initializer_list<size_t> extra_sizes)
      : fields_(std::move(fields)),
        arrays_(dataset.buffers(), memory, array_sizes(dataset.schema(), fields_, extra_sizes)),
        values_(dataset.schema().fields().size()) {
    for (size_t i = 0; i < fields_.size(); ++i) {
      values_[fields_[i]] =
          StridedValues::column(arrays_[i], dataset.schema().fields()[fields_[i]].size());
    }
  }

  const FieldList& fields() const { return fields_; }
  size_t capacity() const { return arrays_.capacity(); }
  size_t row_size() const { return arrays_.row_size(); }
  // By the field's place in the schema.
  StridedValues values(size_t field) const { return values_[field]; }
  // By its place in fields().
  uint8_t* at(size_t array, size_t row) const {
    return arrays_[array] + row * values_[fields_[array]].size;
  }
  uint8_t* extra(size_t array) const { return arrays_[fields_.size() + array]; }

  // Threads may store different rows at once.
  void store(Tile& tile, size_t first) {
    for (size_t i = 0; i < fields_.size(); ++i) tile.copy(fields_[i], at(i, first));
  }

  void move(size_t from, size_t to, size_t count) {
    for (size_t i = 0; i < fields_.size(); ++i) {
      std::memmove(at(i, to), at(i, from), count * values_[fields_[i]].size);
    }
  }

  // The first `count` rows, as they lie if `order` is null.
  RowBatch batch(const uint32_t* order, size_t count,
                 std::span<const CatalogEntry* const> steps) const {
    return {values_, order, 0, count, steps};
  }

 private:
  static std::vector<size_t> array_sizes(const Schema& schema, const FieldList& fields,
                                         std::initializer_list<size_t> extra_sizes) {
    std::vector<size_t> sizes;
    for (const size_t field : fields) sizes.push_back(schema.fields()[field].size());
    sizes.insert(sizes.end(), extra_sizes);
    return sizes;
  }

  FieldList fields_;
  ColumnArrays arrays_;
  std::vector<StridedValues> values_;  // for each field of the schema
};

}  // namespace riffle
