// Hands rows to the caller as batches of columns.
#pragma once

#include "query/rows/row_stream.h"

namespace riffle {

class Cursor {
 public:
  virtual ~Cursor() = default;
  virtual Schema schema() const = 0;
  // Moves to the next batch, and returns its rows: 0 at the end.
  virtual size_t next() = 0;
  // Of the current batch.
  virtual const void* column(size_t index) const = 0;
};

// Gives the query's columns of the records in `rows`, up to its limit, and counts them in
// Execution::rows. `execution` outlives it.
std::unique_ptr<Cursor> record_cursor(Execution& execution, std::unique_ptr<RowStream> rows);

}  // namespace riffle
