// Counts and ranks keys from the pointer, owned and unrouted runs, which together hold each key of
// a step once. Only logs, runs and blocks that straddle an end of the range are read.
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

// The rows of one run that have these keys.
RowSpan rows_with_keys(StepReader& step, RunRef run, KeyRange keys);

uint64_t count_keys(StepReader& step, KeyRange keys);

enum class Direction { ascending, descending };

// The key that comes after `rank` others among those in `keys`, which is not empty. If there are
// too few, it is the far end of `keys`.
Key key_at_rank(StepReader& step, KeyRange keys, uint64_t rank,
                Direction direction = Direction::ascending);

}  // namespace riffle
