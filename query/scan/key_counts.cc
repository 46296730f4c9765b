#include "query/scan/key_counts.h"

#include <algorithm>

namespace riffle {
namespace {

constexpr std::array kCountedKinds = {RunKind::pointer, RunKind::owned, RunKind::unrouted};

struct CountBounds {
  uint64_t least = 0;
  uint64_t most = 0;

  void add(uint64_t exactly) { *this = {least + exactly, most + exactly}; }
};

// Null if it is damaged, and damage is skipped.
std::shared_ptr<const BlockIndex> index_if_whole(StepReader& step, RunRef run) {
  std::shared_ptr<const BlockIndex> index;
  step.attempt(Part::of(run.id), 0, [&] { index = step.index(run); });
  return index;
}

RowSpan rows_of(const Run& run, BlockSpan blocks) {
  return {blocks.begin * uint64_t{run.block_rows},
          std::min(run.count, blocks.end * uint64_t{run.block_rows})};
}

// Without reading a block.
CountBounds bound_run(StepReader& step, RunRef run, KeyRange keys) {
  const auto index = keys.covers(run->keys) ? nullptr : index_if_whole(step, run);
  if (!index) return {run->count, run->count};
  const BlockSpan touched = index->overlapping(keys);
  if (touched.empty()) return {};
  const BlockSpan inside{touched.begin + (keys.low > index->keys(touched.begin).low ? 1 : 0),
                         touched.end - (keys.high < index->keys(touched.end - 1).high ? 1 : 0)};
  return {rows_of(*run.run, inside).size(), rows_of(*run.run, touched).size()};
}

// The two bounds are equal if `exactly` is set.
CountBounds bound_step(StepReader& step, KeyRange keys, bool exactly) {
  CountBounds sum;
  const std::vector<LogEntry>& logs = step.manifest().logs;
  for (uint32_t log = 0; log < logs.size(); ++log) {
    for (const RunKind kind : kCountedKinds) {
      const RunTotals& totals = logs[log].of(kind);
      if (!totals.keys.overlaps(keys)) continue;
      std::span<const Run> runs;
      if (keys.covers(totals.keys) || !step.attempt({log}, 0, [&] { runs = step.runs(log); })) {
        sum.add(totals.count);
      }
      for (uint32_t number = 0; number < runs.size(); ++number) {
        const RunRef run{{log, number}, &runs[number]};
        if (run->kind != kind || !run->keys.overlaps(keys)) continue;
        if (exactly) {
          sum.add(rows_with_keys(step, run, keys).size());
        } else {
          const CountBounds bounds = bound_run(step, run, keys);
          sum = {sum.least + bounds.least, sum.most + bounds.most};
        }
      }
    }
  }
  return sum;
}

bool has_more_than(StepReader& step, KeyRange keys, uint64_t count) {
  const CountBounds bounds = bound_step(step, keys, false);
  if (bounds.least > count || bounds.most <= count) return bounds.least > count;
  return count_keys(step, keys) > count;
}

}  // namespace

RowSpan rows_with_keys(StepReader& step, RunRef run, KeyRange keys) {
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

uint64_t count_keys(StepReader& step, KeyRange keys) { return bound_step(step, keys, true).most; }

// Bisects the keys. Early probes are settled by the manifest and the indexes; the last ones all
// fall in the same few blocks, whose keys are cached.
Key key_at_rank(StepReader& step, KeyRange keys, uint64_t rank, Direction direction) {
  const bool ascending = direction == Direction::ascending;
  KeyRange open = keys.intersect(step.manifest().keys());
  if (open.empty() || !has_more_than(step, keys, rank)) return ascending ? keys.high : keys.low;

  while (open.low < open.high) {
    const Key middle = open.low + (open.high - open.low) / 2;
    const bool in_lower_half = ascending ? has_more_than(step, {keys.low, middle}, rank)
                                         : !has_more_than(step, {middle + 1, keys.high}, rank);
    open = in_lower_half ? KeyRange{open.low, middle} : KeyRange{middle + 1, open.high};
  }
  return open.low;
}

}  // namespace riffle
