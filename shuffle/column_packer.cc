#include "shuffle/column_packer.h"

namespace riffle {

ColumnPacker::ColumnPacker(const Schema& schema) : schema_(schema) {
  pieces_.reserve(schema.fields().size());
}

void ColumnPacker::bind(const riffle_column* columns, size_t column_count, size_t count) {
  const std::vector<Field>& fields = schema_.fields();
  pieces_.clear();
  // An empty rank has no arrays to point to.
  if (count == 0 && column_count == 0) return;
  if (column_count != fields.size()) {
    fail(RIFFLE_INVALID_ARGUMENT, "riffle_append got ", column_count,
         " columns, but the schema has ", fields.size(), " fields");
  }
  if (count == 0) return;
  if (columns == nullptr) fail(RIFFLE_INVALID_ARGUMENT, "the argument 'columns' is NULL");
  if (count > static_cast<size_t>(std::numeric_limits<ptrdiff_t>::max())) {
    fail(RIFFLE_INVALID_ARGUMENT, "riffle_append got a count of ", static_cast<ptrdiff_t>(count));
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    const StridedValues piece{static_cast<const uint8_t*>(columns[i].data), columns[i].stride,
                              fields[i].size()};
    if (piece.first == nullptr) {
      fail(RIFFLE_INVALID_ARGUMENT, "the column of field '", fields[i].name, "' is NULL");
    }
    if (i > 0 && piece.stride == pieces_.back().stride &&
        piece.first == pieces_.back().first + pieces_.back().size) {
      pieces_.back().size += piece.size;
    } else {
      pieces_.push_back(piece);
    }
  }
}

const uint8_t* ColumnPacker::packed(size_t first) const {
  const StridedValues& piece = pieces_[0];
  const bool whole = pieces_.size() == 1 && piece.stride == static_cast<ptrdiff_t>(piece.size);
  return whole ? piece[first] : nullptr;
}

void ColumnPacker::copy(size_t first, size_t count, uint8_t* out) const {
  if (const uint8_t* records = packed(first)) {
    std::memcpy(out, records, count * schema_.record_size());
  } else {
    interleave(pieces_, first, count, out);
  }
}

}  // namespace riffle
