#include "query/rows/row_window.h"

#include <numeric>

#include "libindex/row_sort.h"

namespace riffle {
namespace {

std::vector<size_t> array_sizes(const KeyedSchema& schema, const FieldList& fields) {
  std::vector<size_t> sizes;
  for (const size_t field : fields) sizes.push_back(schema.fields()[field].size());
  sizes.insert(sizes.end(), 2, pair_size(schema.key_field().size()));
  return sizes;
}

}  // namespace

RowWindow::RowWindow(StepReader& step, FieldList fields)
    : step_(step),
      entry_(&step.entry()),
      fields_(std::move(fields)),
      arrays_(step.dataset().buffers(), step.execution().window(),
              array_sizes(step.schema(), fields_)),
      values_(step.schema().fields().size()) {
  for (size_t i = 0; i < fields_.size(); ++i) {
    values_[fields_[i]] =
        StridedValues::column(arrays_[i], step.schema().fields()[fields_[i]].size());
  }
}

void RowWindow::store(const BlockMatches& block, size_t first) {
  segments_[block.slot] = {static_cast<uint32_t>(first), static_cast<uint32_t>(block.tile.size())};
  for (size_t i = 0; i < fields_.size(); ++i) {
    block.tile.copy(fields_[i], arrays_[i] + first * values_[fields_[i]].size);
  }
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
    for (size_t i = 0; rows.count > 0 && rows.first != count && i < fields_.size(); ++i) {
      const size_t size = values_[fields_[i]].size;
      std::memmove(arrays_[i] + count * size, arrays_[i] + rows.first * size, rows.count * size);
    }
    count += rows.count;
  }
  return {values_, nullptr, 0, count, {&entry_, 1}};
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
    extract_pairs(schema.key_field().type, values_[schema.key].from(first), first, count, placed(),
                  is_descending_);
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
  return {values_, order, 0, count_, {&entry_, 1}};
}

}  // namespace riffle
