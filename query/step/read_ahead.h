// Prefetches indexes and small runs. Neither function fails.
#pragma once

#include "query/step/step_reader.h"

namespace riffle {

// If the step is cold, announces the reads of those indexes that are not cached.
inline void will_read_indexes(StepReader& step, std::span<const RunRef> runs) {
  if (!step.is_cold()) return;
  for (const RunRef run : runs) {
    if (step.has_cached_index(run)) continue;
    // A table of targets comes just before the index, and is needed with it.
    const uint64_t start = (holds_records(run->kind) ? run->index() : run->side()).offset;
    step.pooled_log(run.id.log).announce({start, run->index().end() - start});
  }
}

// Reads in one piece each small run that is its log's only owned run, unless its index is cached. A
// hybrid step spreads its hot records over many such runs, and a read for the index and more for
// the blocks would cost more than the bytes saved. No other thread may be reading.
inline void hold_small_runs(StepReader& step, std::span<const RunRef> runs) {
  constexpr size_t kLargestHeldRun = 512 * kKiB;
  for (const RunRef run : runs) {
    if (run->kind == RunKind::owned && run->size() <= kLargestHeldRun &&
        run->count == step.manifest().logs[run.id.log].of(RunKind::owned).count &&
        step.held_bytes + run->size() <= step.dataset().memory().pinned &&
        !step.has_cached_index(run)) {
      step.held_bytes += step.pooled_log(run.id.log).hold({run->offset, run->size()});
    }
  }
}

}  // namespace riffle
