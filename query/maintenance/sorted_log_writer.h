// Writes a step's records, which come in key order, as one log of owned runs with their indexes.
#pragma once

#include <deque>

#include "formats/dataset/dataset_directory.h"
#include "libindex/arena.h"
#include "libindex/pointer_run_builder.h"
#include "libindex/record_run_builder.h"
#include "query/rows/row_stream.h"

namespace riffle {

// Copies rows that have every field to `out`, as packed records.
void pack_records(const Schema& schema, const RowBatch& rows, uint8_t* out);

// The writer's buffers.
struct SortedLogMemory {
  // `size` is at least 1 MiB, and leaves room for what the builders allocate themselves.
  SortedLogMemory(const KeyedSchema& schema, const RecordStorage& storage, size_t size);

  Arena arena;
  MutableBytes ring;
  MutableBytes rows;  // of one run
  MutableBytes held;
  std::span<uint32_t> order;
  std::span<uint64_t> ids;
  MutableBytes id_pairs;
  MutableBytes scratch;
  MutableBytes weights;  // of one run, if further indexes carry them
  // For each further index.
  std::vector<uint8_t*> values;
  std::vector<MutableBytes> pairs;
  std::vector<MutableBytes> pair_weights;
};

class SortedLogWriter {
 public:
  // The references outlive the writer.
  SortedLogWriter(const DatasetDirectory& directory, const StepId& step, const KeyedSchema& schema,
                  const RecordStorage& storage, size_t memory, const Workers& workers);

  // Takes whole records up to the end of a run, and returns how many.
  size_t add(const RowBatch& rows);
  // Makes the log durable, and fills in the manifest's records, logs and facts.
  void finish(Manifest& manifest);

 private:
  void write_waiting();
  void index_ids(const Run& run);
  void index_values(const Run& run, size_t number);

  const KeyedSchema& schema_;
  const RecordStorage& storage_;
  SortedLogMemory memory_;
  LogWriter log_;
  RecordRunBuilder records_;
  std::optional<PointerRunBuilder> id_index_;
  std::deque<PointerRunBuilder> indexes_;
  size_t waiting_ = 0;                // rows in memory_.rows
  KeyRange keys_ = KeyRange::none();  // without NaN
};

}  // namespace riffle
