// Reads blocks that lie here and there in a run, with few reads.
#pragma once

#include <utility>

#include "query/step/read_ahead.h"
#include "query/step/step_reader.h"

namespace riffle {

// Calls visit(i) for each of the ascending blocks[i], with `reader` open at it.
template <typename Visit>
void read_scattered(StepReader& step, const RunRef& run, const BlockIndex& index,
                    std::span<const uint32_t> blocks, Groups groups, BlockReader& reader,
                    Visit visit) {
  const LogReader& log = run.reader();
  bool announced = false;
  for (size_t first = 0, end = 0; first < blocks.size(); first = end) {
    const BlockSpan span = first_read(index, blocks.subspan(first), groups);
    while (end < blocks.size() && blocks[end] < span.end) ++end;
    // Announcing the other reads lets the device work on them all at once.
    if (step.is_cold() && !std::exchange(announced, true)) {
      will_read_blocks(step, run, index, blocks.subspan(groups.size() > 1 ? first : end), groups);
    }
    reader.open(log, *run.run, index, span, groups);
    for (size_t i = first; i < end; ++i) visit(i);
  }
}

}  // namespace riffle
