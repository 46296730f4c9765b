// Streams of whole records, in bounded memory.
#pragma once

#include "query/scan/selection.h"

namespace riffle {

// Row i is record order[i] of `records`. It is valid until the stream's next batch.
struct RowBatch {
  const uint8_t* records = nullptr;
  std::span<const uint32_t> order;
  // One step for all rows, or one for each row.
  std::span<const CatalogEntry* const> steps;

  size_t size() const { return order.size(); }
  RowBatch slice(size_t first, size_t count) const {
    return {records, order.subspan(first, count),
            steps.size() > 1 ? steps.subspan(first, count) : steps};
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

// The rows of one step, which outlives the stream. It takes ReaderMemory::window. `wanted` is how
// many the caller means to take: a hint that spares reading, not a limit.
std::unique_ptr<RowStream> step_rows(StepReader& step, Selection selection, RowOrder order,
                                     uint64_t wanted = kNoLimit);

// The rows of riffle_query_rows and riffle_query_top, before the limit. `execution` outlives them.
std::unique_ptr<RowStream> query_rows(Execution& execution);
std::unique_ptr<RowStream> top_rows(Execution& execution, uint64_t k, bool lowest);

}  // namespace riffle
