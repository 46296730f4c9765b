// Streams of records, in bounded memory.
#pragma once

#include "query/scan/selection.h"

namespace riffle {

// Some rows, which are valid until the stream's next batch.
struct RowBatch {
  // For each field of the schema; only those that the stream was asked for have values.
  std::span<const StridedValues> fields;
  // Row i has the values at order[first + i], or without an order at first + i.
  const uint32_t* order = nullptr;
  size_t first = 0;
  size_t count = 0;
  // One step for all rows, or one for each row.
  std::span<const CatalogEntry* const> steps;

  size_t size() const { return count; }
  RowBatch slice(size_t from, size_t rows) const {
    return {fields, order, first + from, rows,
            steps.size() > 1 ? steps.subspan(from, rows) : steps};
  }
  const uint8_t* value(size_t field, size_t row) const {
    return fields[field][order != nullptr ? order[first + row] : first + row];
  }
  // Copies a field's values to places that are `stride` bytes apart.
  void copy(size_t field, uint8_t* out, size_t stride) const {
    order != nullptr ? fields[field].gather(order + first, count, out, stride)
                     : fields[field].from(first).copy(count, out, stride);
  }
};

class RowStream {
 public:
  virtual ~RowStream() = default;
  // Empty only at the end.
  virtual RowBatch next() = 0;
};

// Whatever the memory and the threads, rows come in the same order: equal keys by run and row.
enum class RowOrder { as_stored, ascending, descending };

// Some fields of the rows of one step, which outlives the stream. It takes Execution::window.
// `wanted` is how many the caller means to take: a hint that spares reading, not a limit.
std::unique_ptr<RowStream> step_rows(StepReader& step, Selection selection, FieldList fields,
                                     RowOrder order, uint64_t wanted = kNoLimit);

// The same in the order of a numeric column that is not the key, without the rows where it is NaN.
// Equal values come by log, block and row. Each window of rows costs a scan; there are at most
// `limit`.
std::unique_ptr<RowStream> ranked_rows(StepReader& step, Selection selection, FieldList fields,
                                       Column by, RowOrder order, uint64_t limit);

// The rows of riffle_query_rows and riffle_query_top_by, before the limit. `execution` outlives
// them.
std::unique_ptr<RowStream> query_rows(Execution& execution);
std::unique_ptr<RowStream> top_rows(Execution& execution, Column by, uint64_t k, bool lowest);

}  // namespace riffle
