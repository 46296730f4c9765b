// Counts and ranks the values of a field from the runs that hold each of them once and in order:
// for the key the pointer, owned and unrouted runs, and for another field those of its index. Only
// logs, runs and blocks that straddle an end of the range are read.
//
// Where damage is skipped, a damaged part that overlaps the range counts in full. Counts are then
// too high, but still grow with the range, and come out the same in every process.
#pragma once

#include "query/step/step_reader.h"

namespace riffle {

// Rows begin to end - 1 of a run.
struct RowSpan {
  uint64_t begin = 0;
  uint64_t end = std::numeric_limits<uint64_t>::max();

  uint64_t size() const { return end > begin ? end - begin : 0; }
};

// The values of the key, or of a field with a further index, that have these keys.
struct FieldRange {
  size_t field;
  KeyRange keys;
};

struct CountBounds {
  uint64_t least = 0;
  uint64_t most = 0;
};

// Visits the runs that hold some of the values, many at a time. Returns false if it skipped a
// damaged log.
bool for_each_sorted_runs(StepReader& step, FieldRange range,
                          FunctionRef<void(std::span<const RunRef>)> visit);

// From the least to the greatest of all of the field's values. It reads nothing.
KeyRange sorted_keys(const Manifest& manifest, size_t field);

// The rows of one run that have these keys.
RowSpan rows_with_keys(StepReader& step, const RunRef& run, KeyRange keys);

// Without reading a block.
CountBounds bound_keys(StepReader& step, FieldRange range);
uint64_t count_keys(StepReader& step, FieldRange range);
inline uint64_t count_keys(StepReader& step, KeyRange keys) {
  return count_keys(step, {step.schema().key, keys});
}

enum class Direction { ascending, descending };

// The key that comes after `rank` others among those in the range, which is not empty. If there are
// too few, it is the far end of the range.
Key key_at_rank(StepReader& step, FieldRange range, uint64_t rank,
                Direction direction = Direction::ascending);
inline Key key_at_rank(StepReader& step, KeyRange keys, uint64_t rank,
                       Direction direction = Direction::ascending) {
  return key_at_rank(step, {step.schema().key, keys}, rank, direction);
}

}  // namespace riffle
