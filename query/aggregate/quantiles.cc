#include "query/aggregate/quantiles.h"

#include "formats/base/words.h"
#include "query/aggregate/axis.h"
#include "query/aggregate/rank_scan.h"
#include "query/aggregate/weighted_quantiles.h"
#include "query/scan/planner.h"

namespace riffle {
namespace {

// The key at each fraction, or nothing if no key matches.
std::vector<Key> counted_quantiles(StepReader& step, const Selection& selection,
                                   const Column& column, std::span<const double> fractions) {
  std::optional<RankScan> scan;
  // The search for each reads the blocks around a few values.
  std::optional<FieldRange> range =
      answering_index(step, selection, column, nullptr, 2 * fractions.size());
  if (range) {
    range->keys = range->keys.intersect(comparable_keys(column.type));
  } else {
    scan.emplace(step, selection, column);
  }
  const uint64_t count = scan ? scan->count() : count_keys(step, *range);
  if (count == 0) return {};

  std::vector<uint64_t> ranks;
  ranks.reserve(fractions.size());
  for (const double fraction : fractions) ranks.push_back(quantile_rank(fraction, count) - 1);
  std::vector<uint64_t> distinct = ranks;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());

  std::vector<Key> found(distinct.size());
  if (scan) {
    found = std::move(*scan).keys_at(distinct);
  } else {
    step.dataset().for_each_task(
        found.size(), [&](size_t i, size_t) { found[i] = key_at_rank(step, *range, distinct[i]); });
  }
  std::vector<Key> keys;
  keys.reserve(ranks.size());
  for (const uint64_t rank : ranks) {
    keys.push_back(found[std::ranges::lower_bound(distinct, rank) - distinct.begin()]);
  }
  return keys;
}

std::vector<Key> step_quantiles(StepReader& step, const Column& column,
                                const std::optional<Column>& weight,
                                std::span<const double> fractions) {
  Selection selection = Selection::of(step);
  // The scans leave out the NaNs of any other column.
  if (column.is_field(step.schema().key))
    selection = selection.within(comparable_keys(column.type));
  if (!weight) return counted_quantiles(step, selection, column, fractions);
  std::vector<Key> keys;
  std::vector<Key> least;
  for (const std::optional<Key> key :
       weighted_quantiles(step, selection, column, *weight, fractions)) {
    if (!key && least.empty()) least = counted_quantiles(step, selection, column, std::array{0.0});
    if (!key && least.empty()) return {};  // a damaged log has been left out since
    keys.push_back(key ? *key : least.front());
  }
  return keys;
}

class QuantileCursor final : public Cursor {
 public:
  QuantileCursor(Execution& execution, std::span<const double> fractions, const Options& options)
      : execution_(execution),
        column_(column_or_key(execution, options)),
        weight_(column_option(execution, options, "weight")),
        steps_left_(execution.query().steps),
        fractions_(fractions.begin(), fractions.end()) {}

  Schema schema() const override {
    Schema schema;
    schema.add_column("step", RIFFLE_I64, "");
    schema.add_column("quantile", RIFFLE_F64, "");
    schema.add_column(column_.name, column_.type, column_.unit);
    return schema;
  }

  size_t next() override {
    const size_t rows =
        std::min<uint64_t>(fractions_.size(), execution_.query().limit - execution_.rows);
    while (rows > 0 && !steps_left_.empty()) {
      const CatalogEntry& entry = steps_left_.front();
      steps_left_ = steps_left_.subspan(1);
      const auto step = StepReader::open(execution_, entry);
      if (step == nullptr) continue;
      const std::vector<Key> keys =
          step_quantiles(*step, column_, weight_, std::span(fractions_).first(rows));
      if (keys.empty()) continue;
      step_.assign(rows, entry.id.step);
      keys_.set_keys("key", column_.type, keys);
      execution_.rows += rows;
      return rows;
    }
    return 0;
  }

  const void* column(size_t index) const override {
    if (index == 0) return step_.data();
    if (index == 1) return fractions_.data();
    return keys_.all().empty() ? nullptr : keys_.all().front().storage.data();
  }

 private:
  Execution& execution_;
  Column column_;
  std::optional<Column> weight_;
  std::span<const CatalogEntry> steps_left_;
  std::vector<double> fractions_;
  std::vector<int64_t> step_;
  Values keys_;
};

}  // namespace

uint64_t quantile_rank(double fraction, uint64_t count) {
  std::array<char, 32> buffer;
  const std::string_view text(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), fraction, std::chars_format::scientific).ptr);
  const size_t e = text.find('e');
  int decimals = -1 - parse_number<int>(text.substr(e + 1)).value_or(0);
  // At most 17 digits, so the product fits.
  __uint128_t rank = 0;
  for (const char digit : text.substr(0, e)) {
    if (digit < '0') continue;
    rank = 10 * rank + static_cast<unsigned>(digit - '0');
    ++decimals;
  }
  for (rank *= count; decimals > 0; --decimals) rank = (rank + 9) / 10;
  return std::max<uint64_t>(static_cast<uint64_t>(rank), 1);
}

std::unique_ptr<Cursor> quantile_cursor(Execution& execution, std::span<const double> fractions,
                                        const Options& options) {
  options.allow_only({"field", "weight"});
  for (const double fraction : fractions) {
    if (fraction >= 0 && fraction <= 1) continue;
    fail(RIFFLE_INVALID_ARGUMENT, "the quantile ", fraction,
         " is not between 0 and 1; the median is 0.5");
  }
  return std::make_unique<QuantileCursor>(execution, fractions, options);
}

}  // namespace riffle
