#include "query/aggregate/cell_totals.h"

#include "query/aggregate/tile_cells.h"
#include "query/scan/cells.h"
#include "query/scan/planner.h"
#include "query/step/read_ahead.h"

namespace riffle {
namespace {

// Adds up the keys in `range` from the runs that hold each value of a field once. A total is a
// count, or a sum of the step's weight.
template <typename Total>
class IndexAdder {
 public:
  IndexAdder(StepReader& step, KeyRange range, std::span<const Key> cuts, Total* totals)
      : step_(step), range_(range), cuts_(cuts), totals_(totals) {}

  // Returns the number of keys.
  uint64_t add(const RunRef& run) {
    if constexpr (!kWeighs) {
      if (add_whole(run->keys, run->count, run->count)) return keys_;
    }
    const auto index = step_.index(run);
    const auto sums = kWeighs ? step_.block_sums(run) : nullptr;
    const BlockSpan blocks = index->overlapping(range_);
    std::vector<uint32_t> split;
    for (size_t block = blocks.begin; block < blocks.end; ++block) {
      const size_t rows = run->rows_in(block);
      std::optional<Total> total;
      if constexpr (kWeighs) {
        total = sums->get(block);
      } else {
        total = rows;
      }
      if (!total || !add_whole(index->keys(block), *total, rows))
        split.push_back(static_cast<uint32_t>(block));
    }
    FieldList groups;
    add_field(groups, holds_records(run->kind) ? run->group_of(step_.schema().key) : 0);
    if (kWeighs)
      add_field(groups, holds_records(run->kind) ? run->group_of(*step_.manifest().weight)
                                                 : run->groups - 1);
    will_read_blocks(step_, run, *index, split, groups);
    for (const uint32_t block : split) add_split(*step_.block_keys(run, *index, block, kWeighs));
    return keys_;
  }

 private:
  static constexpr bool kWeighs = std::is_same_v<Total, WeightSum>;

  bool add_whole(KeyRange keys, const Total& total, uint64_t count) {
    const size_t cell = cell_of(cuts_, keys.low);
    if (!range_.intersect(keys_of_cell(cuts_, cell)).covers(keys)) return false;
    totals_[cell] += total;
    keys_ += count;
    return true;
  }

  void add_split(const BlockKeys& block) {
    const std::span inside(std::ranges::lower_bound(block.keys, range_.low),
                           std::ranges::upper_bound(block.keys, range_.high));
    keys_ += inside.size();
    split_by_cell(cuts_, inside, [&](size_t cell, std::span<const Key> some) {
      if constexpr (kWeighs) {
        const Field& weight = step_.schema().fields()[*step_.manifest().weight];
        const auto weights = StridedValues::column(block.weights.data(), weight.size());
        totals_[cell] +=
            WeightSum::of(weight.type, weights.from(some.data() - block.keys.data()), some.size());
      } else {
        totals_[cell] += some.size();
      }
    });
  }

  StepReader& step_;
  KeyRange range_;
  std::span<const Key> cuts_;
  Total* totals_;
  uint64_t keys_ = 0;
};

// Returns the number of keys.
template <typename Total>
uint64_t add_from_indexes(StepReader& step, FieldRange range, std::span<const Key> cuts,
                          CellTotals<Total>& totals) {
  std::atomic<uint64_t> keys = 0;
  for_each_sorted_runs(step, range, [&](std::span<const RunRef> runs) {
    step.dataset().for_each_task(runs.size(), [&](size_t run, size_t thread) {
      keys += IndexAdder<Total>(step, range.keys, cuts, totals.of_thread(thread)).add(runs[run]);
    });
  });
  return keys;
}

// Calls visit(cell, first, count) for each stretch of a block's rows whose keys are in one cell.
// The keys are read only if there may be several.
template <typename Visit>
void split_block(const BlockMatches& block, ColumnValues& keys, std::span<const Key> cuts,
                 Visit visit) {
  const size_t first = cell_of(cuts, block.keys.low);
  if (block.keys.high <= keys_of_cell(cuts, first).high) return visit(first, 0, block.tile.size());
  const std::span<const Key> all = keys.keys(block);
  split_by_cell(cuts, all, [&](size_t cell, std::span<const Key> some) {
    visit(cell, some.data() - all.data(), some.size());
  });
}

}  // namespace

std::vector<uint64_t> count_cells(StepReader& step, const Selection& selection,
                                  const Column& column, std::span<const Key> cuts) {
  CellTotals<uint64_t> totals(cuts.size() + 1, step.dataset().memory().threads);
  if (const auto range = answering_index(step, selection, column, nullptr, cuts.size())) {
    add_from_indexes(step, *range, cuts, totals);
  } else if (!column.is_field(step.schema().key)) {
    TileCells cells(step, column, cuts);
    scan_records(step, selection, fields_of({&column}), [&](const BlockMatches& block) {
      uint64_t* __restrict counts = totals.of_thread(block.thread);
      for (const uint32_t cell : cells.of(block)) ++counts[cell];
    });
  } else {
    ColumnValues keys(step, column);
    scan_records(step, selection, {}, [&](const BlockMatches& block) {
      uint64_t* counts = totals.of_thread(block.thread);
      split_block(block, keys, cuts,
                  [counts](size_t cell, size_t, size_t count) { counts[cell] += count; });
    });
  }
  return std::move(totals).sum();
}

CellWeights weigh_cells(StepReader& step, const Selection& selection, const Column& column,
                        const Column& weight, std::span<const Key> cuts) {
  CellTotals<WeightSum> totals(cuts.size() + 1, step.dataset().memory().threads);
  const bool is_key = column.is_field(step.schema().key);
  if (const auto range = answering_index(step, selection, column, &weight, cuts.size())) {
    const uint64_t records = add_from_indexes(step, *range, cuts, totals);
    return {std::move(totals).sum(), records};
  }
  TileCells cells(step, column, is_key ? std::span<const Key>() : cuts);
  ColumnValues keys(step, column);
  ColumnValues weights(step, weight);
  std::atomic<uint64_t> records = 0;
  const FieldList fields = fields_of({&weight, is_key ? nullptr : &column});
  scan_records(step, selection, fields, [&](const BlockMatches& block) {
    WeightSum* sums = totals.of_thread(block.thread);
    const StridedValues values = weights.values(block);
    records += block.tile.size();
    if (!is_key) return WeightSum::add_each(weight.type, values.first, cells.of(block), sums);
    split_block(block, keys, cuts, [&](size_t cell, size_t first, size_t count) {
      sums[cell] += WeightSum::of(weight.type, values.from(first), count);
    });
  });
  return {std::move(totals).sum(), records};
}

}  // namespace riffle
