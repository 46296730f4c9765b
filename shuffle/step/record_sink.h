// Writes a run of records to this rank's log, and hands their IDs to the ID index.
#pragma once

#include "libindex/record_run_builder.h"
#include "shuffle/step/id_lane.h"

namespace riffle {

class RecordSink {
 public:
  // `ids` is null if the dataset has no id.
  RecordSink(const StepContext& context, Compression compression, IdLane* ids)
      : builder_(context.schema, compression, context.log, context.workers), ids_(ids) {}

  void write(RunKind kind, const uint8_t* rows, std::span<const uint32_t> order) {
    const Run run = builder_.write(kind, rows, order, ids_ ? ids_->id_buffer() : nullptr);
    if (ids_ != nullptr) ids_->add_run(run);
  }

 private:
  RecordRunBuilder builder_;
  IdLane* ids_;
};

}  // namespace riffle
