// Writes a run of records to this rank's log, and hands their IDs and values to the indexes.
#pragma once

#include <deque>

#include "libindex/record_run_builder.h"
#include "shuffle/step/id_lane.h"
#include "shuffle/step/index_lane.h"

namespace riffle {

class RecordSink {
 public:
  // `ids` is null if the dataset has no id.
  RecordSink(const StepContext& context, const WriterOptions& options, IdLane* ids,
             std::deque<IndexLane>& indexes)
      : options_(options),
        builder_(context.schema, options.storage, context.buffers.held, context.log,
                 context.workers),
        ids_(ids),
        indexes_(indexes),
        run_weights_(context.buffers.run_weights) {}

  // Unless `weights` is empty, it gets the records' weights as they are stored.
  void write(RunKind kind, const uint8_t* rows, std::span<const uint32_t> order,
             MutableBytes weights = {}) {
    if (weights.empty()) weights = run_weights_;
    std::array<uint8_t*, kMostIndexes> values{};
    std::ranges::transform(indexes_, values.begin(), &IndexLane::value_buffer);
    const Run run = builder_.write(
        kind, options_.layout_of(kind), rows, order,
        {ids_ ? ids_->id_buffer() : nullptr, weights.empty() ? nullptr : weights.data(),
         std::span(values).first(indexes_.size())});
    // The IDs lie in the scratch, so they go first.
    if (ids_ != nullptr) ids_->add_run(run);
    for (IndexLane& index : indexes_) index.add_run(run, weights.data());
  }

  const RecordRunBuilder& builder() const { return builder_; }

 private:
  const WriterOptions& options_;
  RecordRunBuilder builder_;
  IdLane* ids_;
  std::deque<IndexLane>& indexes_;
  MutableBytes run_weights_;
};

}  // namespace riffle
