// Each piece of a scan is summed on its own, and the pieces are added in the scan's order. So
// the number of threads changes no bit of the result.
#include "query/aggregate/moments.h"

#include <cmath>

#include "query/aggregate/axis.h"
#include "query/aggregate/moment_sums.h"
#include "query/scan/column_values.h"

namespace riffle {
namespace {

constexpr size_t kMostColumns = 32;

class MomentScan {
 public:
  MomentScan(StepReader& step, const std::vector<Column>& columns,
             const std::optional<Column>& weight)
      : step_(step), columns_(columns), weight_(weight) {
    std::vector<riffle_type> types;
    for (const Column& column : columns) {
      types.push_back(column.type);
      values_.emplace_back(step, column);
    }
    threads_.assign(step.dataset().memory().threads, {MomentBatch(types), 0});
  }

  MomentSums run() && {
    FieldList fields = fields_of({weight_ ? &*weight_ : nullptr});
    for (const Column& column : columns_) column.add_fields(fields);
    MomentSums total(columns_.size());
    const size_t piece_size = sizeof(MomentSums) + total.seconds.size() * sizeof(double) +
                              columns_.size() * sizeof(MomentSums::Variable);
    const size_t fitting =
        std::min(ScanPlanner::kMostPieces, step_.execution().window() / 2 / piece_size);
    for (ScanPlanner planner = plan_scan(step_, Selection::of(step_), fields); !planner.done();) {
      const ReadPlan plan = planner.next(kNoLimit, fitting);
      while (pieces_.size() < plan.pieces.size()) pieces_.emplace_back(columns_.size());
      read_plan(planner, plan, [this](const BlockMatches& block) { add(block); });
      if (plan.pieces.empty()) continue;
      for (Thread& thread : threads_) flush(thread);
      for (MomentSums& piece : std::span(pieces_).first(plan.pieces.size())) {
        if (piece.count > 0) total.add(piece);
        piece.clear();
      }
    }
    return total;
  }

 private:
  struct alignas(64) Thread {
    MomentBatch batch;
    size_t piece;  // that its rows belong to
  };

  void flush(Thread& thread) { thread.batch.flush(weight_.has_value(), pieces_[thread.piece]); }

  void add(const BlockMatches& block) {
    Thread& thread = threads_[block.thread];
    if (thread.piece != block.piece) flush(thread);
    thread.piece = block.piece;
    const TileInputs inputs{&block.tile, &step_.entry()};
    for (size_t first = 0; first < block.tile.size();) {
      const size_t count = std::min(thread.batch.room(), block.tile.size() - first);
      for (size_t i = 0; i < columns_.size(); ++i) {
        inputs.doubles(columns_[i], first, count, thread.batch.values(i));
      }
      if (weight_) inputs.doubles(*weight_, first, count, thread.batch.weights());
      thread.batch.advance(count);
      if (thread.batch.room() == 0) flush(thread);
      first += count;
    }
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].type != RIFFLE_I64 && columns_[i].type != RIFFLE_U64) continue;
      const auto [least, greatest] = std::ranges::minmax(values_[i].keys(block));
      pieces_[block.piece].variables[i].keys.include({least, greatest});
    }
  }

  StepReader& step_;
  const std::vector<Column>& columns_;
  const std::optional<Column>& weight_;
  std::vector<ColumnValues> values_;
  std::vector<Thread> threads_;
  std::vector<MomentSums> pieces_;  // of the current plan
};

class MomentCursor final : public Cursor {
 public:
  MomentCursor(Execution& execution, std::vector<Column> columns, std::optional<Column> weight)
      : execution_(execution),
        steps_left_(execution.query().steps),
        columns_(std::move(columns)),
        weight_(std::move(weight)) {}

  Schema schema() const override {
    Schema schema;
    schema.add_column("step", RIFFLE_I64, "");
    schema.add_column("count", RIFFLE_U64, "");
    schema.add_column("weight", RIFFLE_F64, weight_ ? weight_->unit : "");
    for (const Column& column : columns_) {
      schema.add_column(concat("min(", column.name, ')'), column.type, column.unit);
      schema.add_column(concat("max(", column.name, ')'), column.type, column.unit);
      schema.add_column(concat("nan(", column.name, ')'), RIFFLE_U64, "");
      schema.add_column(concat("mean(", column.name, ')'), RIFFLE_F64, column.unit);
    }
    for (const Column& one : columns_) {
      for (const Column& other : columns_) {
        schema.add_column(concat("cov(", one.name, ',', other.name, ')'), RIFFLE_F64, "");
      }
    }
    return schema;
  }

  size_t next() override {
    if (steps_left_.empty()) return 0;
    const CatalogEntry& entry = steps_left_.front();
    steps_left_ = steps_left_.subspan(1);
    const auto step = StepReader::open(execution_, entry);
    const MomentSums sums =
        step ? MomentScan(*step, columns_, weight_).run() : MomentSums(columns_.size());
    execution_.rows += sums.count;

    row_ = {static_cast<uint64_t>(entry.id.step), sums.count};
    add_double(sums.weight);
    for (size_t i = 0; i < columns_.size(); ++i) {
      const riffle_type type = columns_[i].type;
      const KeyRange keys = sums.variables[i].keys;
      for (const Key key : {keys.low, keys.high}) {
        uint64_t& value = row_.emplace_back(0);
        if (!keys.empty()) store_key(type, key, &value);
        if (keys.empty() && is_float(type)) store_key(type, KeyRange().high, &value);
      }
      row_.push_back(sums.variables[i].nans);
      add_double(sums.mean(i));
    }
    for (size_t i = 0; i < columns_.size(); ++i) {
      for (size_t j = 0; j < columns_.size(); ++j) add_double(sums.covariance(i, j));
    }
    return 1;
  }

  const void* column(size_t index) const override { return &row_[index]; }

 private:
  // A NaN's sign would show in print.
  void add_double(double value) {
    row_.push_back(std::bit_cast<uint64_t>(
        std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value));
  }

  Execution& execution_;
  std::span<const CatalogEntry> steps_left_;
  std::vector<Column> columns_;
  std::optional<Column> weight_;
  std::vector<uint64_t> row_;  // a value of any type in each
};

}  // namespace

std::unique_ptr<Cursor> moment_cursor(Execution& execution, std::vector<Column> columns,
                                      const Options& options) {
  options.allow_only({"weight"});
  if (columns.size() > kMostColumns) {
    fail(RIFFLE_INVALID_ARGUMENT, "moments are taken of at most ", kMostColumns,
         " fields at once, not ", columns.size());
  }
  for (Column& column : columns) column = with_exact_type(execution, column);
  return std::make_unique<MomentCursor>(execution, std::move(columns),
                                        column_option(execution, options, "weight"));
}

}  // namespace riffle
