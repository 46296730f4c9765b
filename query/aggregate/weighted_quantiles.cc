// Each pass weighs the keys between cuts. The next cuts only the cells in which a wanted weight is
// reached, until those are single keys.
#include "query/aggregate/weighted_quantiles.h"

#include <array>
#include <charconv>
#include <limits>

#include "query/aggregate/cell_totals.h"
#include "query/scan/cells.h"
#include "query/scan/planner.h"

namespace riffle {
namespace {

// The fraction is the shortest decimal that reads back as this double, as in quantile_rank. The
// result is lowered by more than its rounding, so that 0.1 of ten equal weights is the first.
long double share_of(long double total, double fraction) {
  // The last key that has any weight, however slight.
  if (fraction == 1) return std::numeric_limits<long double>::infinity();
  std::array<char, 32> text;
  long double decimal = fraction;
  std::from_chars(text.begin(), std::to_chars(text.begin(), text.end(), fraction).ptr, decimal);
  return total * decimal * (1 - 0x1p-60L);
}

struct Cell {
  KeyRange keys;
  WeightSum before;
  std::span<const size_t> wanted;  // fractions, ascending
};

class WeightSearch {
 public:
  WeightSearch(StepReader& step, const Selection& selection, const Column& column,
               const Column& weight, std::span<const double> fractions)
      : step_(step),
        selection_(selection),
        column_(column),
        weight_(weight),
        fractions_(fractions),
        found_(fractions.size()) {}

  std::vector<std::optional<Key>> run() && {
    const KeyRange keys = possible_keys(step_, selection_, column_);
    if (keys.empty()) return {};
    std::vector<Cell> cells{{keys, {}, {}}};
    weigh(cells);
    const long double total = checked_total();
    if (total == 0) return {};
    std::vector<size_t> wanted;
    for (const double fraction : fractions_) {
      shares_.push_back(share_of(total, fraction));
      if (shares_.back() > 0) wanted.push_back(shares_.size() - 1);
    }
    std::ranges::sort(wanted, {}, [this](size_t i) { return shares_[i]; });
    cells.front().wanted = wanted;
    for (;;) {
      for (const Cell& cell : std::exchange(cells, {})) divide(cell, cells);
      if (cells.empty()) return std::move(found_);
      weigh(cells);
    }
  }

 private:
  void weigh(const std::vector<Cell>& cells) {
    // A cut costs a scan next to nothing, and the indexes a block of every run. Only a scan for the
    // key gets shorter as the cells narrow, so any other has to make do with few.
    const bool is_key = column_.is_field(step_.schema().key);
    const size_t fitting =
        step_.execution().window() / (step_.dataset().memory().threads + 2) / sizeof(WeightSum);
    const size_t all_parts = is_key ? 4096 : std::min<size_t>(fitting, 1 << 17);
    const size_t parts = answering_index(step_, selection_, column_, &weight_, 5 * cells.size())
                             ? 4
                             : std::max<size_t>(all_parts / cells.size(), 4);
    cuts_.clear();
    sums_ = {};
    for (const Cell& cell : cells) add_cuts(cell.keys, parts, cuts_);
    const KeyRange spanned{cells.front().keys.low, cells.back().keys.high};
    sums_ = weigh_cells(step_, selection_.within(step_, column_, spanned), column_, weight_, cuts_)
                .sums;
  }

  long double checked_total() const {
    WeightSum total;
    for (const WeightSum& sum : sums_) total += sum;
    if (!total.is_of_weights()) {
      const std::string& name = weight_.name;
      fail(RIFFLE_INVALID_ARGUMENT, "step ", step_.entry().id.step,
           " has a negative, infinite or NaN ", name,
           ", which cannot weigh a quantile; leave such records out with the condition '", name,
           " >= 0 and ", name, " < inf'");
    }
    return total.precise_value();
  }

  // Hands a cell's wanted fractions to its parts, and adds those that are not yet single keys.
  void divide(const Cell& cell, std::vector<Cell>& parts) {
    const auto is_empty = [this](size_t part) { return sums_[part].precise_value() <= 0; };
    const size_t first = cell_of(cuts_, cell.keys.low);
    size_t last = cell_of(cuts_, cell.keys.high);
    while (last > first && is_empty(last)) --last;
    std::span<const size_t> left = cell.wanted;
    WeightSum running = cell.before;
    for (size_t part = first; !left.empty(); ++part) {
      const WeightSum before = running;
      running += sums_[part];
      // The last part takes what rounding has left over.
      size_t count = part == last ? left.size() : 0;
      while (count < left.size() && !is_empty(part) &&
             shares_[left[count]] <= running.precise_value())
        ++count;
      if (count == 0) continue;
      const KeyRange keys = keys_of_cell(cuts_, part);
      for (const size_t i : left.first(count)) found_[i] = keys.low;
      if (keys.low < keys.high) parts.push_back({keys, before, left.first(count)});
      left = left.subspan(count);
    }
  }

  StepReader& step_;
  const Selection& selection_;
  const Column& column_;
  const Column& weight_;
  std::span<const double> fractions_;
  std::vector<long double> shares_;
  std::vector<std::optional<Key>> found_;
  // Of the latest pass.
  std::vector<Key> cuts_;
  std::vector<WeightSum> sums_;
};

}  // namespace

std::vector<std::optional<Key>> weighted_quantiles(StepReader& step, const Selection& selection,
                                                   const Column& column, const Column& weight,
                                                   std::span<const double> fractions) {
  return WeightSearch(step, selection, column, weight, fractions).run();
}

}  // namespace riffle
