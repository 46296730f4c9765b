// Strings the rows of a query's steps together.
#include <utility>

#include "query/rows/row_stream.h"
#include "query/scan/count.h"

namespace riffle {
namespace {

// What is asked of one step: some of the rows of a selection, counted in the given order.
struct StepRequest {
  Selection selection;
  RowOrder order;
  RowSpan rows;
};

class QueryRows : public RowStream {
 public:
  explicit QueryRows(Execution& execution)
      : execution_(execution), steps_(execution.query().steps), left_(execution.query().limit) {}

  RowBatch next() final {
    while (rows_ || open_next_step()) {
      const RowBatch batch = passed_ < span_.end ? rows_->next() : RowBatch();
      if (batch.size() == 0) rows_.reset();
      const uint64_t first = std::exchange(passed_, passed_ + batch.size());
      const RowSpan kept{std::max(first, span_.begin), std::min(passed_, span_.end)};
      if (kept.size() == 0) continue;
      left_ -= std::min(left_, kept.size());
      return batch.slice(kept.begin - first, kept.size());
    }
    return {};
  }

 private:
  virtual StepRequest request(StepReader& step) const = 0;

  bool open_next_step() {
    for (step_.reset(); !step_; steps_ = steps_.subspan(1)) {
      if (steps_.empty()) return false;
      step_ = StepReader::open(execution_, steps_.front());
    }
    StepRequest asked = request(*step_);
    span_ = asked.rows;
    passed_ = 0;
    rows_ = step_rows(*step_, std::move(asked.selection), execution_.query().fields(), asked.order,
                      span_.begin + std::min(span_.size(), left_));
    return true;
  }

  Execution& execution_;
  std::span<const CatalogEntry> steps_;  // those to come
  uint64_t left_;                        // before the query's limit
  std::unique_ptr<StepReader> step_;
  std::unique_ptr<RowStream> rows_;
  RowSpan span_;
  uint64_t passed_ = 0;
};

class AllRows final : public QueryRows {
 public:
  using QueryRows::QueryRows;

 private:
  StepRequest request(StepReader& step) const override {
    const bool unordered = step.execution().query().unordered;
    return {Selection::of(step), unordered ? RowOrder::as_stored : RowOrder::ascending, {}};
  }
};

class TopRows final : public QueryRows {
 public:
  TopRows(Execution& execution, uint64_t k, bool lowest)
      : QueryRows(execution), k_(k), order_(lowest ? RowOrder::ascending : RowOrder::descending) {}

 private:
  // Shards divide the k rows, not the records that they are picked from.
  StepRequest request(StepReader& step) const override {
    const Selection selection =
        Selection::unsharded(step).within(comparable_keys(step.schema().key_field().type));
    const Shard shard = step.execution().query().shard;
    if (shard.count == 1) return {selection, order_, {0, k_}};
    const uint64_t total = std::min(k_, count_records(step, selection));
    const uint64_t turn = step.manifest().sequence;
    return {selection,
            order_,
            {shard.start(shard.index, total, turn), shard.start(shard.index + 1, total, turn)}};
  }

  uint64_t k_;
  RowOrder order_;
};

}  // namespace

std::unique_ptr<RowStream> query_rows(Execution& execution) {
  return std::make_unique<AllRows>(execution);
}

std::unique_ptr<RowStream> top_rows(Execution& execution, uint64_t k, bool lowest) {
  return std::make_unique<TopRows>(execution, k, lowest);
}

}  // namespace riffle
