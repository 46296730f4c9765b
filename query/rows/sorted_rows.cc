#include "query/rows/sorted_rows.h"

namespace riffle {

size_t SortedRows::make_room() {
  if (is_full()) {
    if (!merger_) merger_.emplace(execution_, window_);
    merger_->add(window_.sort());
  }
  return window_.room();
}

void SortedRows::add(ScanPlanner& planner, ReadPlan first) {
  window_.load(planner, std::exchange(first, {}));
  while (!planner.done()) window_.load(planner, planner.next(make_room()));
}

bool SortedRows::add_if_fitting(ScanPlanner& planner) {
  while (!planner.done() && !is_full()) window_.load(planner, planner.next(window_.room()));
  if (!planner.done()) window_.sort();
  return planner.done();
}

void SortedRows::add(RowBatch rows) {
  while (rows.size() > 0) {
    const size_t count = std::min(rows.size(), make_room());
    window_.load(rows.slice(0, count));
    rows = rows.slice(count, rows.size() - count);
  }
}

RowBatch SortedRows::next() {
  if (!merger_) return window_.sort();
  if (!std::exchange(is_merging_, true)) merger_->add(window_.sort());
  const RowBatch rows = merger_->next();
  if (rows.size() > 0) return rows;
  merger_.reset();
  is_merging_ = false;
  return {};
}

}  // namespace riffle
