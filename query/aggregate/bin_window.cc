#include "query/aggregate/bin_window.h"

#include <numeric>

#include "formats/schema/weight_sum.h"
#include "query/aggregate/cell_totals.h"
#include "query/scan/cells.h"

namespace riffle {
namespace {

// A bin takes an edge, a cut, a total in each thread, and the sum of those.
size_t bins_that_fit(const Execution& execution, bool weighted) {
  const size_t total = weighted ? sizeof(WeightSum) : sizeof(uint64_t);
  const size_t threads = execution.dataset().memory().threads;
  return execution.window() / (sizeof(double) + sizeof(Key) + threads * total + sizeof(uint64_t));
}

}  // namespace

BinWindow::BinWindow(const Execution& execution, const BinEdges& edges, const Binning& binning)
    : binning_(binning),
      type_(binning.column.type),
      capacity_(std::min(edges.bins(), bins_that_fit(execution, binning.weight.has_value()))),
      all_(edges),
      rest_(edges) {
  edges_.reserve(capacity_ + 1);
  cuts_.reserve(capacity_ + 2);
  fill();
}

void BinWindow::slide() {
  if (size() == all_.bins()) return;
  first_ = is_last() ? 0 : first_ + size();
  fill();
}

void BinWindow::fill() {
  if (first_ == 0) rest_ = all_;
  const double start = first_ == 0 ? rest_.next() : edges_.back();
  edges_.assign(1, start);
  while (size() < capacity_ && !is_last()) edges_.push_back(rest_.next());
  find_bin_starts(type_, edges_, is_last(), cuts_);
}

// The first and the last window also take in what lies outside all bins, if that is wanted.
KeyRange BinWindow::spanned_keys() const {
  KeyRange keys;
  if (first_ > 0 || !binning_.outside) {
    if (cuts_.empty()) return KeyRange::none();
    keys.low = cuts_.front();
  }
  if ((!is_last() || !binning_.outside) && size() < cuts_.size()) {
    if (cuts_[size()] == 0) return KeyRange::none();
    keys.high = cuts_[size()] - 1;
  }
  return keys;
}

std::vector<uint64_t> BinWindow::add_up(StepReader& step) const {
  const auto& [column, weight, outside] = binning_;
  const bool is_key = column.is_field(step.schema().key);
  Selection selection = Selection::of(step);
  if (is_key || !outside) selection = selection.within(step, column, spanned_keys());
  std::vector<uint64_t> cells;
  uint64_t records = 0;
  if (weight) {
    const CellWeights weights = weigh_cells(step, selection, column, *weight, cuts_);
    records = weights.records;
    cells.reserve(size() + 3);
    for (const WeightSum& sum : weights.sums) cells.push_back(std::bit_cast<uint64_t>(sum.value()));
  } else {
    cells = count_cells(step, selection, column, cuts_);
    records = std::accumulate(cells.begin(), cells.end(), uint64_t{0});
  }
  // Otherwise every window sees every record.
  if (is_key || !outside || first_ == 0) step.execution().rows += records;
  return cells;
}

std::vector<uint64_t> BinWindow::totals(StepReader* step) const {
  std::vector<uint64_t> cells = step != nullptr ? add_up(*step) : std::vector<uint64_t>();
  // There are fewer cuts than edges if the bins reach past the type's largest value.
  cells.resize(size() + 3);
  return cells;
}

}  // namespace riffle
