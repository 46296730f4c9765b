#include "query/scan/key_counts.h"

#include "query/step/log_walk.h"

#include <algorithm>

namespace riffle {
namespace {

// Which runs hold a field's values in order.
class SortedRuns {
 public:
  SortedRuns(const Manifest& manifest, size_t field)
      : manifest_(manifest), field_(field), index_(manifest.index_of(field)) {}

  // Calls visit(kind, totals) for each kind of them in a log.
  template <typename Visit>
  void for_each_kind(uint32_t log, Visit visit) const {
    if (index_ != nullptr) return visit(RunKind::index, index_->logs[log]);
    for (const RunKind kind : {RunKind::pointer, RunKind::owned, RunKind::unrouted})
      visit(kind, manifest_.logs[log].of(kind));
  }

  bool has(const Run& run) const {
    if (index_ != nullptr) return run.kind == RunKind::index && run.field == field_;
    return run.kind == RunKind::pointer || run.kind == RunKind::owned ||
           run.kind == RunKind::unrouted;
  }

 private:
  const Manifest& manifest_;
  size_t field_;
  const FieldIndex* index_;
};

// Null if it is damaged, and damage is skipped.
std::shared_ptr<const BlockIndex> index_if_whole(StepReader& step, const RunRef& run) {
  std::shared_ptr<const BlockIndex> index;
  step.attempt(Part::of(run.id), 0, [&] { index = step.index(run); });
  return index;
}

RowSpan rows_of(const Run& run, BlockSpan blocks) {
  return {blocks.begin * uint64_t{run.block_rows},
          std::min(run.count, blocks.end * uint64_t{run.block_rows})};
}

// Without reading a block.
CountBounds bound_run(StepReader& step, const RunRef& run, KeyRange keys) {
  const auto index = keys.covers(run->keys) ? nullptr : index_if_whole(step, run);
  if (!index) return {run->count, run->count};
  const BlockSpan touched = index->overlapping(keys);
  if (touched.empty()) return {};
  const BlockSpan inside{touched.begin + (keys.low > index->keys(touched.begin).low ? 1 : 0),
                         touched.end - (keys.high < index->keys(touched.end - 1).high ? 1 : 0)};
  return {rows_of(*run.run, inside).size(), rows_of(*run.run, touched).size()};
}

// The two bounds are equal if `exactly` is set.
CountBounds bound_step(StepReader& step, FieldRange range, bool exactly) {
  const SortedRuns sorted(step.manifest(), range.field);
  const KeyRange keys = range.keys;
  const auto straddles = [keys](const RunTotals& totals) {
    return keys.overlaps(totals.keys) && !keys.covers(totals.keys);
  };
  uint64_t known = 0;
  LogWalk walk(step, logs_where(step.manifest(), [&](uint32_t log) {
                 bool is_needed = false;
                 sorted.for_each_kind(log, [&](RunKind, const RunTotals& totals) {
                   if (keys.covers(totals.keys)) known += totals.count;
                   is_needed = is_needed || straddles(totals);
                 });
                 return is_needed;
               }));

  CountBounds sum;
  while (!walk.done()) {
    std::vector<RunRef> runs;
    for (const LogWalk::Opened& opened : walk.next()) {
      sorted.for_each_kind(opened.number, [&](RunKind kind, const RunTotals& totals) {
        if (!straddles(totals)) return;
        if (!opened.log) known += totals.count;
        for (const Run& run : opened.runs()) {
          if (run.kind == kind && sorted.has(run) && run.keys.overlaps(keys))
            runs.push_back(opened.ref(run));
        }
      });
    }
    for (const RunRef& run : runs) {
      if (exactly) {
        known += rows_with_keys(step, run, keys).size();
      } else {
        const CountBounds bounds = bound_run(step, run, keys);
        sum = {sum.least + bounds.least, sum.most + bounds.most};
      }
    }
  }
  return {known + sum.least, known + sum.most};
}

bool has_more_than(StepReader& step, FieldRange range, uint64_t count) {
  const CountBounds bounds = bound_step(step, range, false);
  if (bounds.least > count || bounds.most <= count) return bounds.least > count;
  return count_keys(step, range) > count;
}

}  // namespace

bool for_each_sorted_runs(StepReader& step, FieldRange range,
                          FunctionRef<void(std::span<const RunRef>)> visit) {
  const SortedRuns sorted(step.manifest(), range.field);
  const auto has_some = [&](uint32_t log) {
    bool overlaps = false;
    sorted.for_each_kind(log, [&](RunKind, const RunTotals& totals) {
      overlaps = overlaps || totals.keys.overlaps(range.keys);
    });
    return overlaps;
  };
  return for_each_runs(
      step, logs_where(step.manifest(), has_some),
      [&](const Run& run) { return sorted.has(run) && run.keys.overlaps(range.keys); }, visit);
}

KeyRange sorted_keys(const Manifest& manifest, size_t field) {
  const SortedRuns sorted(manifest, field);
  KeyRange all = KeyRange::none();
  for (uint32_t log = 0; log < manifest.logs.size(); ++log) {
    sorted.for_each_kind(log, [&](RunKind, const RunTotals& totals) { all.include(totals.keys); });
  }
  return all;
}

RowSpan rows_with_keys(StepReader& step, const RunRef& run, KeyRange keys) {
  const auto index = keys.covers(run->keys) ? nullptr : index_if_whole(step, run);
  if (!index) return {0, run->count};
  const BlockSpan blocks = index->overlapping(keys);
  if (blocks.empty()) return {0, 0};

  RowSpan rows = rows_of(*run.run, blocks);
  if (const size_t block = blocks.begin; keys.low > index->keys(block).low) {
    step.attempt(Part::of(run.id, block), 0, [&] {
      const auto edge = step.block_keys(run, *index, block);
      rows.begin += std::ranges::lower_bound(edge->keys, keys.low) - edge->keys.begin();
    });
  }
  if (const size_t block = blocks.end - 1; keys.high < index->keys(block).high) {
    step.attempt(Part::of(run.id, block), 0, [&] {
      const auto edge = step.block_keys(run, *index, block);
      rows.end -= edge->keys.end() - std::ranges::upper_bound(edge->keys, keys.high);
    });
  }
  return rows;
}

CountBounds bound_keys(StepReader& step, FieldRange range) {
  return bound_step(step, range, false);
}

uint64_t count_keys(StepReader& step, FieldRange range) {
  return bound_step(step, range, true).most;
}

// Bisects the keys. Early probes are settled by the manifest and the indexes; the last ones all
// fall in the same few blocks, whose keys are cached.
Key key_at_rank(StepReader& step, FieldRange range, uint64_t rank, Direction direction) {
  const auto [field, keys] = range;
  const bool ascending = direction == Direction::ascending;
  KeyRange open = keys.intersect(sorted_keys(step.manifest(), field));
  if (open.empty() || !has_more_than(step, range, rank)) return ascending ? keys.high : keys.low;

  while (open.low < open.high) {
    const Key middle = open.low + (open.high - open.low) / 2;
    const bool in_lower_half = ascending
                                   ? has_more_than(step, {field, {keys.low, middle}}, rank)
                                   : !has_more_than(step, {field, {middle + 1, keys.high}}, rank);
    open = in_lower_half ? KeyRange{open.low, middle} : KeyRange{middle + 1, open.high};
  }
  return open.low;
}

}  // namespace riffle
