#include "query/aggregate/histogram.h"

#include <numeric>

#include "query/aggregate/axis.h"
#include "riffle/read.h"

namespace riffle {
namespace {

Binning binning_of(Execution& execution, const Options& options) {
  options.allow_only({"field", "bins", "range", "log", "edges", "weight", "outside"});
  return {column_or_key(execution, options), column_option(execution, options, "weight"),
          wants_outside(options)};
}

class CountCursor final : public Cursor {
 public:
  CountCursor(Execution& execution, const BinEdges& edges, const Binning& binning)
      : execution_(execution),
        steps_left_(execution.query().steps),
        count_type_(binning.weight ? RIFFLE_F64 : RIFFLE_U64),
        window_(execution, edges, binning) {}

  Schema schema() const override {
    Schema schema;
    schema.add_column("step", RIFFLE_I64, "");
    schema.add_column("bin", RIFFLE_I64, "");
    schema.add_column("low", RIFFLE_F64, "");
    schema.add_column("high", RIFFLE_F64, "");
    schema.add_column("count", count_type_, "");
    return schema;
  }

  size_t next() override {
    if (steps_left_.empty()) return 0;
    if (!totals_.empty() && given_ == window_.size()) {
      if (window_.is_last()) return end_step();
      totals_ = std::vector<uint64_t>();
    }
    if (totals_.empty()) count_next_window();

    const size_t rows = std::min(window_.size() - given_, bins_in_batch(execution_));
    bins_.resize(rows);
    std::iota(bins_.begin(), bins_.end(), static_cast<int64_t>(window_.first() + given_));
    show(&window_.edges()[given_], &window_.edges()[given_ + 1], &totals_[given_ + 1]);
    given_ += rows;
    return rows;
  }

  const void* column(size_t index) const override { return columns_[index]; }

 private:
  void count_next_window() {
    if (given_ > 0) window_.slide();
    given_ = 0;
    if (window_.first() == 0) step_ = StepReader::open(execution_, steps_left_.front());
    totals_ = window_.totals(step_.get());
    if (window_.first() > 0) return;
    unbinned_[0] = totals_.front();
    unbinned_highs_[0] = window_.edges().front();
  }

  size_t end_step() {
    unbinned_[1] = totals_[window_.size() + 1];
    unbinned_[2] = totals_[window_.size() + 2];
    unbinned_lows_[1] = window_.edges().back();
    bins_ = {RIFFLE_BIN_BELOW, RIFFLE_BIN_ABOVE, RIFFLE_BIN_NAN};
    show(unbinned_lows_.data(), unbinned_highs_.data(), unbinned_.data());
    totals_ = std::vector<uint64_t>();
    step_.reset();
    steps_left_ = steps_left_.subspan(1);
    return bins_.size();
  }

  void show(const double* lows, const double* highs, const uint64_t* totals) {
    step_numbers_.assign(bins_.size(), steps_left_.front().id.step);
    columns_ = {step_numbers_.data(), bins_.data(), lows, highs, totals};
  }

  using Limits = std::numeric_limits<double>;

  Execution& execution_;
  std::span<const CatalogEntry> steps_left_;  // the current one too
  riffle_type count_type_;
  std::unique_ptr<StepReader> step_;
  BinWindow window_;
  std::vector<uint64_t> totals_;  // of the window; empty between steps
  size_t given_ = 0;              // of the window's bins

  std::array<const void*, 5> columns_{};
  std::vector<int64_t> step_numbers_;
  std::vector<int64_t> bins_;
  // Below, above and NaN.
  std::array<uint64_t, 3> unbinned_{};
  std::array<double, 3> unbinned_lows_{-Limits::infinity(), 0, Limits::quiet_NaN()};
  std::array<double, 3> unbinned_highs_{0, Limits::infinity(), Limits::quiet_NaN()};
};

}  // namespace

Histogram::Histogram(Execution& execution, const Options& options)
    : execution_(execution),
      binning_(binning_of(execution, options)),
      edges_(
          choose_edges(execution, {{binning_.column, {options, binning_.column.type}}}).front()) {}

std::unique_ptr<Cursor> Histogram::edge_cursor() const {
  return riffle::edge_cursor(execution_, binning_.column, edges_);
}

std::unique_ptr<Cursor> Histogram::count_cursor() const {
  return std::make_unique<CountCursor>(execution_, edges_, binning_);
}

Values Histogram::values() const {
  std::vector<int64_t> steps;
  std::vector<uint64_t> counts;
  counts.reserve(execution_.query().steps.size() * edges_.bins());
  std::array<std::vector<uint64_t>, 3> unbinned;
  const auto cursor = count_cursor();
  while (const size_t rows = cursor->next()) {
    const auto* totals = static_cast<const uint64_t*>(cursor->column(4));
    if (load<int64_t>(cursor->column(1)) != RIFFLE_BIN_BELOW) {
      counts.insert(counts.end(), totals, totals + rows);
      continue;
    }
    steps.push_back(load<int64_t>(cursor->column(0)));
    for (size_t i = 0; i < unbinned.size(); ++i) unbinned[i].push_back(totals[i]);
  }

  Values result;
  const auto set_totals = [&](std::string_view name, std::vector<uint64_t> totals) {
    result.set(name, binning_.weight ? RIFFLE_F64 : RIFFLE_U64, totals.data(), totals.size());
  };
  set_totals("counts", std::move(counts));
  set_totals("below", std::move(unbinned[0]));
  set_totals("above", std::move(unbinned[1]));
  set_totals("nan", std::move(unbinned[2]));
  result.set_array("steps", steps);
  result.set_text("field", binning_.column.name);
  result.set_array("edges", edges_.all());
  return result;
}

}  // namespace riffle
