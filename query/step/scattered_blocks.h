// Reads blocks that lie here and there in a run, with few reads.
#pragma once

#include <utility>

#include "query/step/read_ahead.h"
#include "query/step/step_reader.h"

namespace riffle {

// Calls visit(i) for each of the ascending blocks[i], with `reader` open at it. Where damage is
// skipped, a block that is lost is noted with lost(block) matches.
template <typename Lost, typename Visit>
void read_scattered(StepReader& step, RunRef run, const BlockIndex& index,
                    std::span<const uint32_t> blocks, Groups groups, BlockReader& reader, Lost lost,
                    Visit visit) {
  const LogReader& log = step.log(run.id.log);
  const bool skips_damage = step.execution().query().skip_damaged;
  bool announced = false;
  for (size_t first = 0, end = 0; first < blocks.size(); first = end) {
    // One at a time, a block that cannot be read takes no other with it.
    const BlockSpan span =
        first_read(index, blocks.subspan(first, skips_damage ? 1 : std::dynamic_extent), groups);
    while (end < blocks.size() && blocks[end] < span.end) ++end;
    // Announcing the other reads lets the device work on them all at once.
    if (step.is_cold() && !std::exchange(announced, true)) {
      will_read_blocks(step, run, index, blocks.subspan(groups.size() > 1 ? first : end), groups);
    }
    step.attempt(Part::of(run.id, span.begin), lost(span.begin), [&] {
      reader.open(log, *run.run, index, span, groups);
      for (size_t i = first; i < end; ++i) visit(i);
    });
  }
}

}  // namespace riffle
