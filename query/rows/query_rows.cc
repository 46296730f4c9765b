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
  const Column* by = nullptr;  // what orders them, if not the key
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
    const uint64_t wanted = span_.begin + std::min(span_.size(), left_);
    FieldList fields = execution_.query().fields();
    rows_ = asked.by != nullptr ? ranked_rows(*step_, std::move(asked.selection), std::move(fields),
                                              *asked.by, asked.order, wanted)
                                : step_rows(*step_, std::move(asked.selection), std::move(fields),
                                            asked.order, wanted);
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
  TopRows(Execution& execution, Column by, uint64_t k, bool lowest)
      : QueryRows(execution),
        by_(std::move(by)),
        k_(k),
        order_(lowest ? RowOrder::ascending : RowOrder::descending) {}

 private:
  // Shards divide the k rows, not the records that they are picked from.
  StepRequest request(StepReader& step) const override {
    const Column* by = by_.is_field(step.schema().key) ? nullptr : &by_;
    const Selection all = Selection::unsharded(step);
    const Selection numbers = all.within(step, by_, comparable_keys(by_.type));
    const Selection& selection = by != nullptr ? all : numbers;
    const Shard shard = step.execution().query().shard;
    if (shard.count == 1) return {selection, order_, {0, k_}, by};
    const uint64_t total = std::min(k_, count_records(step, numbers));
    const uint64_t turn = step.manifest().sequence;
    return {selection,
            order_,
            {shard.start(shard.index, total, turn), shard.start(shard.index + 1, total, turn)},
            by};
  }

  Column by_;
  uint64_t k_;
  RowOrder order_;
};

}  // namespace

std::unique_ptr<RowStream> query_rows(Execution& execution) {
  return std::make_unique<AllRows>(execution);
}

std::unique_ptr<RowStream> top_rows(Execution& execution, Column by, uint64_t k, bool lowest) {
  return std::make_unique<TopRows>(execution, std::move(by), k, lowest);
}

}  // namespace riffle
