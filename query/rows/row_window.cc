#include "query/rows/row_window.h"

#include <numeric>

#include "libindex/row_sort.h"

namespace riffle {
namespace {

constexpr size_t kCacheLine = 64;

}  // namespace

RowWindow::RowWindow(StepReader& step)
    : step_(step),
      entry_(&step.entry()),
      record_size_(step.schema().record_size()),
      pair_size_(pair_size(step.schema().key_field().size())),
      memory_(step.dataset().buffers(), step.dataset().memory().window),
      capacity_((memory_.bytes().size() - 2 * kCacheLine) / (record_size_ + 2 * pair_size_)) {
  const size_t pairs = divide_up(capacity_ * pair_size_, kCacheLine) * kCacheLine;
  placed_ = memory_.bytes().data();
  listed_ = placed_ + pairs;
  records_ = listed_ + pairs;
}

void RowWindow::reset(RowOrder order) {
  order_ = order;
  taken_ = 0;
  count_ = 0;
  bounds_ = KeyRange::none();
}

void RowWindow::store(const BlockMatches& block) {
  const size_t count = block.records.size() / record_size_;
  const size_t first = taken_.fetch_add(count);
  if (first + count > capacity_) return;
  segments_[block.slot] = {static_cast<uint32_t>(first), static_cast<uint32_t>(count)};
  std::memcpy(records_ + first * record_size_, block.records.data(), block.records.size());
  if (order_ == RowOrder::as_stored) return;

  extract_pairs(step_.schema(), block.records.data(), first, count, placed_,
                order_ == RowOrder::descending);
}

bool RowWindow::load(const Selection& selection, const ReadPlan& plan) {
  segments_.assign(plan.blocks, {});
  read_plan(step_, selection, plan, [this](const BlockMatches& block) { store(block); });
  for (const auto [first, count] : segments_) {
    if (order_ == RowOrder::as_stored) {
      uint32_t* order = reinterpret_cast<uint32_t*>(listed_) + count_;
      std::iota(order, order + count, first);
    } else if (count > 0) {
      visit_pair(step_.schema().key_field().size(),
                 [&, first = first, count = count]<typename Pair>(Pair) {
                   const Pair* pairs = reinterpret_cast<const Pair*>(placed_) + first;
                   std::copy_n(pairs, count, reinterpret_cast<Pair*>(listed_) + count_);
                   for (const Key end : {pairs[0].key, pairs[count - 1].key})
                     bounds_.include({end, end});
                 });
    }
    count_ += count;
  }
  return taken_ <= capacity_;
}

RowBatch RowWindow::finish() {
  auto* order = reinterpret_cast<uint32_t*>(listed_);
  if (order_ != RowOrder::as_stored) {
    visit_pair(step_.schema().key_field().size(), [&]<typename Pair>(Pair) {
      Pair* sorted = reinterpret_cast<Pair*>(placed_);
      sort_pairs({reinterpret_cast<Pair*>(listed_), count_}, sorted, step_.dataset().workers(),
                 bounds_);
      for (size_t i = 0; i < count_; ++i) order[i] = sorted[i].tag;
    });
  }
  return {records_, {order, count_}, {&entry_, 1}};
}

}  // namespace riffle
