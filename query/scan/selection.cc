#include "query/scan/selection.h"

#include "query/scan/matching_runs.h"

namespace riffle {
namespace {

KeyRange above(Key key) { return key == KeyRange().high ? KeyRange::none() : KeyRange{key + 1}; }
KeyRange below(Key key) { return key == 0 ? KeyRange::none() : KeyRange{0, key - 1}; }

// The place just before a record.
struct Cut {
  Key key;
  std::optional<TieCut> tie;  // unless it is the first with its key
};

// Before the record that follows `rank` others among those in `keys`.
Cut cut_at_rank(StepReader& step, KeyRange keys, uint64_t rank) {
  const Key key = key_at_rank(step, keys, rank);
  uint64_t ties = rank - std::min(rank, count_keys(step, keys.intersect(below(key))));
  if (ties == 0) return {key, std::nullopt};
  for (MatchingRuns runs(step, Selection::matching(step, {key, key}, nullptr)); !runs.done();) {
    for (const RunRef& run : runs.next()) {
      const RowSpan rows = rows_with_keys(step, run, {key, key});
      if (ties < rows.size()) return {key, TieCut{{run.id, rows.begin + ties}, key}};
      ties -= rows.size();
    }
  }
  // Skipped damage has inflated the counts.
  return {key, TieCut{{TargetSpan::kEnd}, key}};
}

// Before the record that is stored after `rank` others. A damaged log is not divided.
RowPlace place_as_stored(StepReader& step, uint64_t rank) {
  const std::vector<LogEntry>& logs = step.manifest().logs;
  uint32_t log = 0;
  for (; log < logs.size() && rank >= logs[log].records_within(KeyRange()); ++log) {
    rank -= logs[log].records_within(KeyRange());
  }
  // The end of the log before, so that a shard which ends here need not open this one.
  const RowPlace between = log == 0 ? RowPlace() : RowPlace{{log - 1, Part::kWhole}};
  if (rank == 0) return between;
  const LogWalk::Opened opened = LogWalk(step, {log}).next().front();
  for (const Run& run : opened.runs()) {
    if (!holds_records(run.kind)) continue;
    if (rank < run.count) return {opened.ref(run).id, rank};
    rank -= run.count;
  }
  return between;
}

}  // namespace

Selection Selection::matching(const StepReader& step, KeyRange keys,
                              std::shared_ptr<const Predicate> condition) {
  Selection selection;
  selection.keys = keys;
  if (condition) {
    RowFilter filter(std::move(condition), step.schema(), step.entry());
    selection.keys = keys.intersect(filter.keys());
    if (!filter.is_key_range()) selection.filter = std::move(filter);
  }
  return selection;
}

Selection Selection::unsharded(StepReader& step) {
  Execution& execution = step.execution();
  return matching(
      step, execution.query().keys,
      execution.evers() > 0 ? execution.settler->condition_in(step) : execution.condition());
}

Selection Selection::of(StepReader& step) {
  Selection selection = unsharded(step);
  const Shard shard = step.execution().query().shard;
  if (shard.count == 1) return selection;

  const KeyRange keys = selection.keys;
  const uint64_t total = shard.is_as_stored ? step.manifest().records : count_keys(step, keys);
  const uint64_t begin = shard.start(shard.index, total, step.manifest().sequence);
  const uint64_t end = shard.start(shard.index + 1, total, step.manifest().sequence);
  if (begin == end) return selection.within(KeyRange::none());
  if (shard.is_as_stored) {
    selection.stored = {place_as_stored(step, begin), place_as_stored(step, end)};
    return selection;
  }
  if (begin > 0) {
    const Cut cut = cut_at_rank(step, keys, begin);
    selection.keys.low = cut.key;
    selection.from = cut.tie;
  }
  if (end < total) {
    const Cut cut = cut_at_rank(step, keys, end);
    selection.keys = selection.keys.intersect(cut.tie ? KeyRange{0, cut.key} : below(cut.key));
    selection.until = cut.tie;
  }
  return selection;
}

Selection Selection::within(KeyRange range) const {
  Selection narrowed = *this;
  narrowed.keys = keys.intersect(range);
  return narrowed;
}

Selection Selection::passing(const StepReader& step, Predicate test) const {
  std::vector<Predicate> both;
  if (filter) both.push_back(filter->predicate());
  both.push_back(std::move(test));
  Selection narrowed = *this;
  narrowed.filter.emplace(std::make_shared<const Predicate>(
                              Predicate::of_several(Predicate::Kind::all_of, std::move(both))),
                          step.schema(), step.entry());
  return narrowed;
}

Selection Selection::within(const StepReader& step, const Column& column, KeyRange range) const {
  if (column.is_field(step.schema().key)) return within(range);
  return passing(step, Predicate::of_range(column, range.intersect(comparable_keys(column.type))));
}

std::optional<FieldRange> Selection::as_range_of(const StepReader& step, size_t field) const {
  if (field == step.schema().key)
    return is_key_range() ? std::optional(FieldRange{field, keys}) : std::nullopt;
  if (is_cut() || keys != KeyRange()) return std::nullopt;
  if (!filter) return FieldRange{field, {}};
  const RowFilter::Reach reach = filter->reach(field);
  return reach.exact ? std::optional(FieldRange{field, reach.keys}) : std::nullopt;
}

RunShare Selection::share_of(Target run) const {
  RunShare share{keys, {}};
  if (from && run < from->run) share.keys = share.keys.intersect(above(from->key));
  if (from && run == from->run) share.rows.begin = from->row;
  if (until && run > until->run) share.keys = share.keys.intersect(below(until->key));
  if (until && run == until->run) share.rows.end = until->row;
  if (stored && run == stored->begin.run) share.rows.begin = stored->begin.row;
  if (stored && run == stored->end.run) share.rows.end = stored->end.row;
  return share;
}

}  // namespace riffle
