#include "query/rows/row_window.h"

#include <numeric>

#include "libindex/row_sort.h"

namespace riffle {

RowWindow::RowWindow(StepReader& step, FieldList fields)
    : step_(step),
      arrays_(step, std::move(fields),
              {pair_size(step.schema().key_field().size()),
               pair_size(step.schema().key_field().size())}) {}

void RowWindow::store(const BlockMatches& block, size_t first) {
  segments_[block.slot] = {static_cast<uint32_t>(first), static_cast<uint32_t>(block.tile.size())};
  arrays_.store(block.tile, first);
}

RowBatch RowWindow::read_stored(const ScanPlanner& planner, const ReadPlan& plan) {
  segments_.assign(plan.blocks, {});
  read_plan(planner, plan, [this](const BlockMatches& block) { store(block, block.position); });
  // Rows that did not match have left gaps.
  size_t count = 0;
  for (size_t slot = 0; slot < segments_.size();) {
    Segment rows = segments_[slot];
    while (++slot < segments_.size() && segments_[slot].first == rows.first + rows.count) {
      rows.count += segments_[slot].count;
    }
    if (rows.count > 0 && rows.first != count) arrays_.move(rows.first, count, rows.count);
    count += rows.count;
  }
  return arrays_.batch(nullptr, count);
}

void RowWindow::reset(RowOrder order) {
  is_descending_ = order == RowOrder::descending;
  taken_ = 0;
  count_ = 0;
  bounds_ = KeyRange::none();
}

bool RowWindow::load(const ScanPlanner& planner, const ReadPlan& plan) {
  const KeyedSchema& schema = step_.schema();
  segments_.assign(plan.blocks, {});
  read_plan(planner, plan, [&](const BlockMatches& block) {
    const size_t count = block.tile.size();
    const size_t first = taken_.fetch_add(count);
    if (first + count > capacity()) return;
    store(block, first);
    extract_pairs(schema.key_field().type, arrays_.values(schema.key).from(first), first, count,
                  placed(), is_descending_);
  });
  visit_pair(schema.key_field().size(), [&]<typename Pair>(Pair) {
    for (const Segment rows : segments_) {
      if (rows.count == 0) continue;
      const Pair* pairs = reinterpret_cast<const Pair*>(placed()) + rows.first;
      std::copy_n(pairs, rows.count, reinterpret_cast<Pair*>(listed()) + count_);
      for (const Key end : {pairs[0].key, pairs[rows.count - 1].key}) bounds_.include({end, end});
      count_ += rows.count;
    }
  });
  return taken_ <= capacity();
}

RowBatch RowWindow::sort() {
  auto* order = reinterpret_cast<uint32_t*>(listed());
  visit_pair(step_.schema().key_field().size(), [&]<typename Pair>(Pair) {
    Pair* sorted = reinterpret_cast<Pair*>(placed());
    sort_pairs({reinterpret_cast<Pair*>(listed()), count_}, sorted, step_.dataset().workers(),
               bounds_);
    for (size_t i = 0; i < count_; ++i) order[i] = sorted[i].tag;
  });
  return arrays_.batch(order, count_);
}

}  // namespace riffle
