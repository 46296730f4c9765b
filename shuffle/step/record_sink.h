// Writes a run of records to this rank's log, and hands their IDs to the ID index.
#pragma once

#include "libindex/record_run_builder.h"
#include "shuffle/step/id_lane.h"

namespace riffle {

class RecordSink {
 public:
  // `ids` is null if the dataset has no id.
  RecordSink(const StepContext& context, const WriterOptions& options, IdLane* ids)
      : options_(options),
        builder_(context.schema, options.storage, context.buffers.held, context.log,
                 context.workers),
        ids_(ids) {}

  // Unless `weights` is empty, it gets the records' weights as they are stored.
  void write(RunKind kind, const uint8_t* rows, std::span<const uint32_t> order,
             MutableBytes weights = {}) {
    const Run run = builder_.write(
        kind, options_.layout_of(kind), rows, order,
        {ids_ ? ids_->id_buffer() : nullptr, weights.empty() ? nullptr : weights.data()});
    if (ids_ != nullptr) ids_->add_run(run);
  }

  const RecordRunBuilder& builder() const { return builder_; }

 private:
  const WriterOptions& options_;
  RecordRunBuilder builder_;
  IdLane* ids_;
};

}  // namespace riffle
