#include "query/scan/count.h"

#include "query/scan/scan.h"

namespace riffle {
namespace {

// The number of matches, where the pointers and the other indexes tell it.
std::optional<uint64_t> count_unread(StepReader& step) {
  const Query& query = step.execution().query();
  const Selection selection = Selection::unsharded(step);
  if (query.skip_damaged || !selection.is_key_range()) return std::nullopt;
  const uint64_t total = count_keys(step, selection.keys);
  const uint64_t turn = step.manifest().sequence;
  return query.shard.start(query.shard.index + 1, total, turn) -
         query.shard.start(query.shard.index, total, turn);
}

}  // namespace

uint64_t count_records(StepReader& step, const Selection& selection) {
  if (selection.is_key_range() && !step.execution().query().skip_damaged) {
    return count_keys(step, selection.keys);
  }
  std::atomic<uint64_t> rows = 0;
  scan_records(step, selection, {}, [&](const BlockMatches& block) { rows += block.tile.size(); });
  return rows;
}

uint64_t count_query(Execution& execution) {
  const Query& query = execution.query();
  uint64_t count = 0;
  for (const CatalogEntry& entry : query.steps) {
    if (count >= query.limit) break;
    const auto step = StepReader::open(execution, entry);
    if (!step) continue;
    const auto known = count_unread(*step);
    count += known ? *known : count_records(*step, Selection::of(*step));
  }
  return execution.rows = std::min(count, query.limit);
}

}  // namespace riffle
