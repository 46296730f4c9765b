#include "query/rows/row_window.h"

#include <numeric>

#include "libindex/row_sort.h"

namespace riffle {

RowWindow::RowWindow(Dataset& dataset, size_t memory, WindowShape shape)
    : dataset_(dataset),
      by_(shape.by),
      field_(dataset.schema().fields()[by_]),
      is_descending_(shape.descending),
      step_(shape.step),
      arrays_(dataset, memory, std::move(shape.fields),
              {pair_size(field_.size()), pair_size(field_.size()),
               step_ == nullptr ? sizeof(void*) : 0}),
      capacity_(arrays_.capacity() -
                std::min(kMostBlockRows, kReadSize / dataset.schema().record_size())) {}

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
  return arrays_.batch(nullptr, count, {&step_, 1});
}

KeyRange RowWindow::make_pairs(size_t first, size_t count) {
  return extract_pairs(field_.type, arrays_.values(by_).from(first), first, count, placed(),
                       is_descending_);
}

void RowWindow::list_pairs(size_t first, size_t count, KeyRange keys) {
  const size_t size = pair_size(field_.size());
  std::memcpy(listed() + count_ * size, placed() + first * size, count * size);
  count_ += count;
  bounds_.include(keys);
}

void RowWindow::list(size_t first, size_t count) {
  list_pairs(first, count, make_pairs(first, count));
}

void RowWindow::load(const ScanPlanner& planner, const ReadPlan& plan) {
  segments_.assign(plan.blocks, {});
  std::vector<KeyRange> keys(plan.blocks, KeyRange::none());
  read_plan(planner, plan, [&](const BlockMatches& block) {
    const size_t count = block.tile.size();
    const size_t first = taken_.fetch_add(count);
    store(block, first);
    if (step_ == nullptr) std::fill_n(steps() + first, count, &planner.step().entry());
    keys[block.slot] = make_pairs(first, count);
  });
  for (size_t slot = 0; slot < plan.blocks; ++slot) {
    list_pairs(segments_[slot].first, segments_[slot].count, keys[slot]);
  }
}

void RowWindow::load(const RowBatch& rows) {
  const size_t first = taken_.fetch_add(rows.size());
  for (size_t i = 0; i < fields().size(); ++i) {
    rows.copy(fields()[i], arrays_.at(i, first), rows.fields[fields()[i]].size);
  }
  list(first, rows.size());
}

RowBatch RowWindow::sort() {
  const size_t count = std::exchange(count_, 0);
  auto* order = reinterpret_cast<uint32_t*>(listed());
  visit_pair(field_.size(), [&]<typename Pair>(Pair) {
    Pair* sorted = reinterpret_cast<Pair*>(placed());
    sort_pairs({reinterpret_cast<Pair*>(listed()), count}, sorted, dataset_.workers(), bounds_);
    for (size_t i = 0; i < count; ++i) order[i] = sorted[i].tag;
  });
  taken_ = 0;
  bounds_ = KeyRange::none();
  if (step_ != nullptr) return arrays_.batch(order, count, {&step_, 1});

  auto* ordered = reinterpret_cast<const CatalogEntry**>(placed());
  for (size_t i = 0; i < count; ++i) ordered[i] = steps()[order[i]];
  return arrays_.batch(order, count, {ordered, count});
}

std::vector<RowWindow::Array> RowWindow::arrays() const {
  std::vector<Array> all;
  for (size_t i = 0; i < fields().size(); ++i)
    all.push_back({arrays_.at(i, 0), arrays_.values(fields()[i]).size});
  if (step_ == nullptr) all.push_back({arrays_.extra(2), sizeof(void*)});
  return all;
}

Key RowWindow::sort_key(size_t row) const {
  const Key key = key_at(field_.type, arrays_.values(by_)[row]);
  return is_descending_ ? ~key : key;
}

}  // namespace riffle
