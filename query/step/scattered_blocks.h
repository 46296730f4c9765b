// Reads blocks that lie here and there in a run, with few reads.
#pragma once

#include <utility>

#include "query/step/step_reader.h"

namespace riffle {

// The span that the first read covers, given the wanted blocks in ascending order.
inline BlockSpan first_read(const BlockIndex& index, std::span<const uint32_t> blocks) {
  size_t next = 0;
  return index.one_read({blocks.front(), blocks.back() + size_t{1}},
                        [&](size_t) { return blocks[++next]; });
}

// Calls visit(reader, i) for each of the ascending blocks[i]. Where damage is skipped, a block that
// is lost is noted with lost(block) matches. Each thread keeps a `buffer` of its own.
template <typename Lost, typename Visit>
void read_scattered(StepReader& step, RunRef run, const BlockIndex& index,
                    std::span<const uint32_t> blocks, Buffer& buffer, Lost lost, Visit visit) {
  const LogReader& log = step.log(run.id.log);
  const bool skips_damage = step.execution().query().skip_damaged;
  bool announced = false;
  for (size_t first = 0, end = 0; first < blocks.size(); first = end) {
    // One at a time, a block that cannot be read takes no other with it.
    const BlockSpan span =
        first_read(index, blocks.subspan(first, skips_damage ? 1 : std::dynamic_extent));
    while (end < blocks.size() && blocks[end] < span.end) ++end;
    // Announcing the other reads lets the device work on them all at once.
    if (step.is_cold() && !std::exchange(announced, true)) {
      for (auto rest = blocks.subspan(end); !rest.empty();) {
        const BlockSpan coming = first_read(index, rest);
        step.pooled_log(run.id.log).announce(index.extent(coming));
        rest = {std::ranges::lower_bound(rest, coming.end), rest.end()};
      }
    }
    step.attempt(Part::of(run.id, span.begin), lost(span.begin), [&] {
      buffer.resize(std::max<size_t>(buffer.size(), index.extent(span).size));
      const BlockReader reader(log, *run.run, index, span, buffer);
      for (size_t i = first; i < end; ++i) visit(reader, i);
    });
  }
}

}  // namespace riffle
