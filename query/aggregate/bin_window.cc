#include "query/aggregate/bin_window.h"

#include <numeric>

#include "query/aggregate/field_scan.h"
#include "formats/schema/weight_sum.h"
#include "query/scan/cells.h"

namespace riffle {
namespace {

// A bin takes an edge, a cut, a total in each thread, and the sum of those.
size_t bins_that_fit(const ReaderMemory& memory, bool weighted) {
  const size_t total = weighted ? sizeof(WeightSum) : sizeof(uint64_t);
  return memory.window / (sizeof(double) + sizeof(Key) + memory.threads * total + sizeof(uint64_t));
}

}  // namespace

BinWindow::BinWindow(const Dataset& dataset, const BinEdges& edges, size_t field,
                     std::optional<size_t> weight)
    : field_(field),
      type_(dataset.schema().fields()[field].type),
      weight_(weight),
      capacity_(std::min(edges.bins(), bins_that_fit(dataset.memory(), weight.has_value()))),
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

// The first and the last window also take in what lies outside all bins.
KeyRange BinWindow::spanned_keys() const {
  KeyRange keys;
  if (first_ > 0) {
    if (cuts_.empty()) return KeyRange::none();
    keys.low = cuts_.front();
  }
  if (!is_last() && size() < cuts_.size()) {
    if (cuts_[size()] == 0) return KeyRange::none();
    keys.high = cuts_[size()] - 1;
  }
  return keys;
}

std::vector<uint64_t> BinWindow::weigh(StepReader& step, const Selection& selection,
                                       uint64_t& records) const {
  const std::vector<Field>& fields = step.schema().fields();
  const Field& weight = fields[*weight_];
  const size_t record_size = step.schema().record_size();
  const std::span<const Key> cuts = cuts_;
  CellTotals<WeightSum> totals(cuts, step.dataset().memory().threads);
  std::atomic<uint64_t> seen = 0;
  scan_field(step, selection, fields[field_],
             [&](const BlockMatches& block, std::span<const Key> keys) {
               WeightSum* sums = totals.of_thread(block.thread);
               const uint8_t* weights = &block.records[weight.offset];
               visit_numeric(weight.type, [&]<typename T>(T) {
                 for (size_t row = 0; row < keys.size(); ++row) {
                   sums[cell_of(cuts, keys[row])].template add_at<T>(weights + row * record_size);
                 }
               });
               seen += keys.size();
             });
  records = seen;
  std::vector<uint64_t> bits;
  bits.reserve(size() + 3);
  for (const WeightSum& sum : std::move(totals).sum()) {
    bits.push_back(std::bit_cast<uint64_t>(sum.value()));
  }
  return bits;
}

std::vector<uint64_t> BinWindow::totals(StepReader* step) const {
  std::vector<uint64_t> cells;
  if (step != nullptr) {
    const bool is_key = field_ == step->schema().key;
    const Selection selection = Selection::of(*step).within(is_key ? spanned_keys() : KeyRange());
    uint64_t records = 0;
    if (weight_) {
      cells = weigh(*step, selection, records);
    } else {
      cells = count_cells(*step, selection, field_, cuts_);
      records = std::accumulate(cells.begin(), cells.end(), uint64_t{0});
    }
    // For another field, every window sees every record.
    if (is_key || first_ == 0) step->execution().rows += records;
  }
  // There are fewer cuts than edges if the bins reach past the type's largest value.
  cells.resize(size() + 3);
  return cells;
}

}  // namespace riffle
