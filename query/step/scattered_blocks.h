// Reads blocks that lie here and there in a run, with few reads.
#pragma once

#include <utility>

#include "query/step/step_reader.h"

namespace riffle {

// How many of these ascending blocks, from the first, one read should fetch. Reading over a small
// gap is cheaper than another call, even from the page cache.
inline size_t blocks_in_one_read(const BlockIndex& index, std::span<const uint32_t> blocks) {
  constexpr uint64_t kLargestGap = 9 * kKiB;
  size_t count = 1;
  while (count < blocks.size() &&
         index.extent({blocks[count - 1] + 1, blocks[count]}).size <= kLargestGap &&
         index.extent({blocks[0], blocks[count] + 1}).size <= kReadSize) {
    ++count;
  }
  return count;
}

// Announces the reads of these blocks, so that the device can work on them all at once.
inline void will_read_scattered(const StepReader& step, RunRef run, const BlockIndex& index,
                                std::span<const uint32_t> blocks) {
  while (!blocks.empty()) {
    const size_t count = blocks_in_one_read(index, blocks);
    step.will_read(run.id.log, index.extent({blocks[0], blocks[count - 1] + size_t{1}}));
    blocks = blocks.subspan(count);
  }
}

// Calls visit(reader, i) for each of the ascending blocks[i]. Where damage is skipped, a block that
// is lost is noted with lost(block) matches. Each thread keeps a `buffer` of its own.
template <typename Lost, typename Visit>
void read_scattered(StepReader& step, RunRef run, const BlockIndex& index,
                    std::span<const uint32_t> blocks, Buffer& buffer, Lost lost, Visit visit) {
  const LogReader& log = step.log(run.id.log);
  const bool skips_damage = step.execution().query().skip_damaged;
  bool announced = false;
  for (size_t first = 0, count = 0; first < blocks.size(); first += count) {
    // One at a time, a block that cannot be read takes no other with it.
    count = skips_damage ? 1 : blocks_in_one_read(index, blocks.subspan(first));
    if (step.is_cold() && !std::exchange(announced, true)) {
      will_read_scattered(step, run, index, blocks.subspan(first + count));
    }
    const BlockSpan span{blocks[first], blocks[first + count - 1] + size_t{1}};
    step.attempt(Part::of(run.id, span.begin), lost(span.begin), [&] {
      buffer.resize(std::max<size_t>(buffer.size(), index.extent(span).size));
      const BlockReader reader(log, *run.run, index, span, buffer);
      for (size_t i = first; i < first + count; ++i) visit(reader, i);
    });
  }
}

}  // namespace riffle
