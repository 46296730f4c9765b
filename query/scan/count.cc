#include "query/scan/count.h"

#include "query/scan/planner.h"
#include "query/scan/scan.h"

namespace riffle {
namespace {

// The sorted values of a field that are as many as the selection's records.
std::optional<FieldRange> counting_index(StepReader& step, const Selection& selection,
                                         size_t field) {
  return answering_index(step, selection, Column::of_field(step.schema(), field), nullptr, 2);
}

// The number of matches, where the pointers and the other indexes tell it.
std::optional<uint64_t> count_unread(StepReader& step) {
  const Query& query = step.execution().query();
  const Selection selection = Selection::unsharded(step);
  if (query.shard.is_as_stored && selection.keys != KeyRange()) return std::nullopt;
  if (!counting_index(step, selection, step.schema().key)) return std::nullopt;
  const uint64_t total = count_keys(step, selection.keys);
  const uint64_t turn = step.manifest().sequence;
  return query.shard.start(query.shard.index + 1, total, turn) -
         query.shard.start(query.shard.index, total, turn);
}

}  // namespace

uint64_t count_records(StepReader& step, const Selection& selection) {
  FieldList fields = selection.filter ? selection.filter->zone_fields() : FieldList();
  add_field(fields, step.schema().key);
  for (const size_t field : fields) {
    if (const auto range = counting_index(step, selection, field)) return count_keys(step, *range);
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
