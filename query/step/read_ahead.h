// Prefetches indexes, blocks and small runs. Nothing here fails.
#pragma once

#include "query/step/step_reader.h"

namespace riffle {

// If the step is cold, announces the reads of those indexes that are not cached.
inline void will_read_indexes(StepReader& step, std::span<const RunRef> runs) {
  if (!step.is_cold()) return;
  const auto announce = [&](size_t i) {
    const RunRef& run = runs[i];
    if (step.has_cached_index(run)) return;
    // A table of targets comes just before the index, and is needed with it.
    const uint64_t start = (holds_records(run->kind) ? run->index() : run->side()).offset;
    run.log->announce({start, run->index().end() - start});
  };
  // With more logs than descriptors, each has to be opened again.
  if (step.manifest().logs.size() > step.dataset().files().most_open()) {
    return step.dataset().openers().for_each(runs.size(), announce);
  }
  for (size_t i = 0; i < runs.size(); ++i) announce(i);
}

// The span that the first read of each group covers, given the wanted blocks in ascending order.
inline BlockSpan first_read(const BlockIndex& index, std::span<const uint32_t> blocks,
                            Groups groups) {
  size_t next = 0;
  return index.one_read({blocks.front(), blocks.back() + size_t{1}}, groups,
                        [&](size_t) { return blocks[++next]; });
}

// If the step is cold, announces the reads of these ascending blocks.
inline void will_read_blocks(StepReader& step, const RunRef& run, const BlockIndex& index,
                             std::span<const uint32_t> blocks, Groups groups) {
  while (step.is_cold() && !blocks.empty()) {
    const BlockSpan coming = first_read(index, blocks, groups);
    for (const uint32_t group : groups) run.log->announce(index.extent(coming, group));
    blocks = {std::ranges::lower_bound(blocks, coming.end), blocks.end()};
  }
}

// Reads in one piece each small run that is its log's only owned run, unless its index is cached. A
// hybrid step spreads its hot records over many such runs, and a read for the index and more for
// the blocks would cost more than the bytes saved. No other thread may be reading.
inline void hold_small_runs(StepReader& step, std::span<const RunRef> runs) {
  constexpr size_t kLargestHeldRun = 512 * kKiB;
  for (const RunRef& run : runs) {
    if (run->kind == RunKind::owned && run->size() <= kLargestHeldRun &&
        run->count == step.manifest().logs[run.id.log].of(RunKind::owned).count &&
        step.held_bytes + run->size() <= step.dataset().memory().pinned &&
        !step.has_cached_index(run)) {
      step.held_bytes += run.log->hold({run->offset, run->size()});
    }
  }
}

}  // namespace riffle
