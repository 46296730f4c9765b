// The lane of a further range index. Whoever writes a run of records sends, for each of them, the
// field's value and the block's number to the owner of that value.
#pragma once

#include "shuffle/step/pointer_lane.h"

namespace riffle {

class IndexLane final : public PointerLane {
 public:
  // For each record of the largest run: a sorted pair, and then an entry in place of the unsorted.
  static size_t scratch_per_record(size_t value_size, size_t weight_size) {
    return 2 * pair_size(value_size) + sizeof(Key) + weight_size;
  }

  // For options.storage.indexes[number].
  IndexLane(const StepContext& context, const WriterOptions& options, size_t number);

  // Where the field's values of a run's records go, in order, before add_run.
  uint8_t* value_buffer() const { return values_; }
  // Queues their entries. Those that do not fit the outbox are spilled.
  void add_run(const Run& run, const uint8_t* weights);

 private:
  const StepContext& context_;
  const Field& field_;
  size_t lane_;
  uint8_t* values_;
};

}  // namespace riffle
