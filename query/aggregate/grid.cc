// Bins are numbered with the first axis outermost. Those that do not fit in memory together are
// counted in turns, each of which reads the step again.
#include "query/aggregate/grid.h"

#include <deque>
#include <numeric>

#include "formats/schema/weight_sum.h"
#include "query/aggregate/tile_cells.h"
#include "riffle/read.h"

namespace riffle {
namespace {

struct CutAxis {
  Column column;
  uint32_t bins;
  std::vector<Key> cuts;  // cell i + 1 is bin i

  // Of the values in bins `first` to `last`.
  KeyRange keys_of(size_t first, size_t last) const {
    const bool is_cut_off = last + 1 < cuts.size();
    if (first >= cuts.size() || (is_cut_off && cuts[last + 1] == 0)) return KeyRange::none();
    return {cuts[first], is_cut_off ? cuts[last + 1] - 1 : KeyRange().high};
  }
};

// Some consecutive bins. After them comes a place for what is in no bin, and one for other bins.
struct Turn {
  uint32_t first = 0;
  uint32_t size = 0;
};

class TilePlaces {
 public:
  TilePlaces(const StepReader& step, std::span<const CutAxis> axes, Turn turn)
      : axes_(axes), turn_(turn) {
    for (const CutAxis& axis : axes) cells_.emplace_back(step, axis.column, axis.cuts);
  }

  // Where each record is counted.
  std::span<const uint32_t> of(const BlockMatches& block) {
    // Bins need fewer bits, so this one can mark a record that is in none.
    constexpr uint32_t kOutside = uint32_t{1} << 31;
    const std::span<uint32_t> places = cells_.front().of(block);
    uint32_t* __restrict bin = places.data();
    const size_t count = places.size();
    for (size_t row = 0, bins = axes_[0].bins; row < count; ++row) {
      bin[row] = bin[row] - 1 < static_cast<uint32_t>(bins) ? bin[row] - 1 : kOutside;
    }
    for (size_t axis = 1; axis < axes_.size(); ++axis) {
      const uint32_t* __restrict cell = cells_[axis].of(block).data();
      const uint32_t bins = axes_[axis].bins;
      for (size_t row = 0; row < count; ++row) {
        const uint32_t within = cell[row] - 1;
        bin[row] =
            (bin[row] * bins + within) | (bin[row] & kOutside) | (within < bins ? 0 : kOutside);
      }
    }
    const auto [first, size] = turn_;
    for (size_t row = 0; row < count; ++row) {
      bin[row] = bin[row] - first < size ? bin[row] - first : size + 1 - (bin[row] >> 31);
    }
    return places;
  }

 private:
  std::span<const CutAxis> axes_;
  Turn turn_;
  std::deque<TileCells> cells_;
};

class GridCursor final : public Cursor {
 public:
  GridCursor(Execution& execution, std::vector<CutAxis> axes, std::optional<Column> weight,
             bool outside)
      : execution_(execution),
        steps_left_(execution.query().steps),
        axes_(std::move(axes)),
        weight_(std::move(weight)),
        outside_(outside) {
    for (const CutAxis& axis : axes_) bins_ *= axis.bins;
    const size_t total = weight_ ? sizeof(WeightSum) : sizeof(uint64_t);
    most_in_turn_ =
        execution.window() / (execution.dataset().memory().threads * total + sizeof(uint64_t));
  }

  Schema schema() const override {
    Schema schema;
    schema.add_column("step", RIFFLE_I64, "");
    schema.add_column("bin", RIFFLE_I64, "");
    schema.add_column("count", weight_ ? RIFFLE_F64 : RIFFLE_U64, "");
    return schema;
  }

  size_t next() override {
    if (steps_left_.empty()) return 0;
    const int64_t step = steps_left_.front().id.step;
    if (given_ == bins_) {
      numbers_ = {RIFFLE_BIN_OUTSIDE};
      counts_ = &unbinned_;
      step_.reset();
      steps_left_ = steps_left_.subspan(1);
      turn_ = {};
      given_ = 0;
    } else {
      if (given_ == turn_.first + turn_.size) take_turn();
      numbers_.resize(
          std::min<size_t>(turn_.first + turn_.size - given_, bins_in_batch(execution_)));
      std::iota(numbers_.begin(), numbers_.end(), given_);
      counts_ = &totals_[given_ - turn_.first];
      given_ += numbers_.size();
    }
    steps_.assign(numbers_.size(), step);
    return numbers_.size();
  }

  const void* column(size_t index) const override {
    return std::array<const void*, 3>{steps_.data(), numbers_.data(), counts_}[index];
  }

 private:
  void take_turn() {
    turn_ = {given_, static_cast<uint32_t>(std::min<size_t>(bins_ - given_, most_in_turn_))};
    if (turn_.first == 0) step_ = StepReader::open(execution_, steps_left_.front());
    totals_ = std::vector<uint64_t>();
    if (step_) totals_ = weight_ ? add_up<WeightSum>(*step_) : add_up<uint64_t>(*step_);
    totals_.resize(turn_.size + 2);
    if (turn_.first == 0) unbinned_ = outside_ ? totals_[turn_.size] : 0;
  }

  // Only the first turn counts what is in no bin. The others can pass over blocks by their zones.
  Selection selection_for_turn(StepReader& step) const {
    Selection selection = Selection::of(step);
    if (outside_ && turn_.first == 0) return selection;
    const size_t inner = bins_ / axes_[0].bins;
    for (const CutAxis& axis : axes_) {
      const bool is_first = &axis == axes_.data();
      const KeyRange keys =
          is_first ? axis.keys_of(turn_.first / inner, (turn_.first + turn_.size - 1) / inner)
                   : axis.keys_of(0, axis.bins - 1);
      selection = selection.within(step, axis.column, keys);
    }
    return selection;
  }

  // Counts, or the bits of doubles.
  template <typename Total>
  std::vector<uint64_t> add_up(StepReader& step) const {
    constexpr bool kWeighs = std::is_same_v<Total, WeightSum>;
    FieldList fields = fields_of({kWeighs ? &*weight_ : nullptr});
    for (const CutAxis& axis : axes_) axis.column.add_fields(fields);
    CellTotals<Total> totals(turn_.size + 2, step.dataset().memory().threads);
    TilePlaces places(step, axes_, turn_);
    std::optional<ColumnValues> weights;
    if constexpr (kWeighs) weights.emplace(step, *weight_);
    CellTotals<uint64_t> records(1, step.dataset().memory().threads);
    scan_records(step, selection_for_turn(step), fields, [&](const BlockMatches& block) {
      Total* __restrict own = totals.of_thread(block.thread);
      const std::span<const uint32_t> found = places.of(block);
      if constexpr (kWeighs) {
        WeightSum::add_each(weight_->type, weights->values(block).first, found, own);
      } else {
        for (const uint32_t place : found) ++own[place];
      }
      *records.of_thread(block.thread) +=
          outside_ ? found.size()
                   : std::ranges::count_if(found, [this](uint32_t at) { return at < turn_.size; });
    });
    if (!outside_ || turn_.first == 0) execution_.rows += std::move(records).sum().front();
    if constexpr (kWeighs) {
      const std::vector<WeightSum> sums = std::move(totals).sum();
      std::vector<uint64_t> bits(sums.size());
      std::ranges::transform(sums, bits.begin(), [](const WeightSum& sum) {
        return std::bit_cast<uint64_t>(sum.value());
      });
      return bits;
    } else {
      return std::move(totals).sum();
    }
  }

  Execution& execution_;
  std::span<const CatalogEntry> steps_left_;  // the current one too
  std::vector<CutAxis> axes_;
  std::optional<Column> weight_;
  bool outside_;
  uint32_t bins_ = 1;
  size_t most_in_turn_;

  std::unique_ptr<StepReader> step_;
  Turn turn_;
  std::vector<uint64_t> totals_;  // of the turn
  uint64_t unbinned_ = 0;
  uint32_t given_ = 0;  // of the step's bins

  std::vector<int64_t> steps_;
  std::vector<int64_t> numbers_;
  const uint64_t* counts_ = nullptr;
};

}  // namespace

void Grid::check_axis_count(size_t count) {
  if (count >= 1 && count <= kMostAxes) return;
  fail(RIFFLE_INVALID_ARGUMENT, "a histogram has 1 to ", kMostAxes, " axes, not ", count);
}

Grid::Grid(Execution& execution, std::span<const Options> axes, const Options& options)
    : execution_(execution),
      weight_(column_option(execution, options, "weight")),
      outside_(wants_outside(options)) {
  options.allow_only({"weight", "outside"});
  size_t bins = 1;
  for (const Options& axis : axes) {
    axis.allow_only({"field", "bins", "range", "log", "edges"});
    const Column column = column_or_key(execution, axis);
    try {
      axes_.push_back({column, {axis, column.type, kMostBinsOnAxis}});
    } catch (const Error& error) {
      fail(error.status(), "for ", column.name, ", ", error.what());
    }
    bins *= axes_.back().choice.bins();
  }
  if (bins > kMostBins) {
    fail(RIFFLE_INVALID_ARGUMENT, "the axes make ", bins, " bins; the limit is ", kMostBins);
  }
  edges_ = choose_edges(execution, axes_);
}

std::unique_ptr<Cursor> Grid::edge_cursor(size_t axis) const {
  return riffle::edge_cursor(execution_, axes_[axis].column, edges_[axis]);
}

std::unique_ptr<Cursor> Grid::count_cursor() const {
  std::vector<CutAxis> cut;
  for (size_t i = 0; i < axes_.size(); ++i) {
    cut.push_back({axes_[i].column, static_cast<uint32_t>(edges_[i].bins()), {}});
    find_bin_starts(axes_[i].column.type, edges_[i].all(), true, cut.back().cuts);
  }
  return std::make_unique<GridCursor>(execution_, std::move(cut), weight_, outside_);
}

}  // namespace riffle
