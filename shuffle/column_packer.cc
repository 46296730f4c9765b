#include "shuffle/column_packer.h"

#include <algorithm>

#include "formats/base/strided.h"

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
    const Piece piece{static_cast<const uint8_t*>(columns[i].data), columns[i].stride,
                      fields[i].offset, fields[i].size()};
    if (piece.data == nullptr) {
      fail(RIFFLE_INVALID_ARGUMENT, "the column of field '", fields[i].name, "' is NULL");
    }
    if (i > 0 && piece.stride == pieces_.back().stride &&
        piece.data == pieces_.back().data + pieces_.back().size) {
      pieces_.back().size += piece.size;
    } else {
      pieces_.push_back(piece);
    }
  }
}

const uint8_t* ColumnPacker::packed(size_t first) const {
  const Piece& piece = pieces_[0];
  const bool whole = pieces_.size() == 1 && piece.stride == static_cast<ptrdiff_t>(piece.size);
  return whole ? piece.data + first * piece.size : nullptr;
}

void ColumnPacker::copy(size_t first, size_t count, uint8_t* out) const {
  const size_t record_size = schema_.record_size();
  if (const uint8_t* records = packed(first)) {
    std::memcpy(out, records, count * record_size);
    return;
  }
  // A tile of records stays in the fastest cache while each column is copied into it.
  const size_t tile = std::max<size_t>(16, 16 * kKiB / record_size);
  for (size_t done = 0; done < count; done += tile) {
    for (const Piece& piece : pieces_) {
      StridedValues{piece.data, piece.stride, piece.size}
          .from(first + done)
          .copy(std::min(tile, count - done), out + done * record_size + piece.offset, record_size);
    }
  }
}

}  // namespace riffle
