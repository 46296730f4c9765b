// Turns records into columns.
#pragma once

#include "query/rows/row_stream.h"

namespace riffle {

// Safe to share between threads.
class Transposer {
 public:
  // Column i goes to arrays[i].
  Transposer(size_t record_size, std::span<const Column> columns, std::span<uint8_t* const> arrays);

  // Fills the arrays from position `first` on.
  void copy(const RowBatch& rows, size_t first) const;

 private:
  using Kernel = void (*)(const uint8_t* const* records, size_t count, size_t offset, size_t size,
                          uint8_t* const* arrays, size_t first);
  // Copies one column, or several that lie side by side in the record.
  struct Move {
    Kernel kernel;
    Column column;
    std::array<uint8_t*, 4> arrays;
  };

  size_t record_size_;
  std::vector<Move> moves_;
};

}  // namespace riffle
