// The lane of pointers, on which that of a further index builds.
#pragma once

#include "libindex/pointer_run_builder.h"
#include "shuffle/step/range_lane.h"

namespace riffle {

// A batch in the outbox is the keys of one source run, or the values that a run has of a further
// index's field. A key's extras are then its block in that run, as a u32, and any weight. A parcel
// is some keys, their blocks, and a block of their weights.
class PointerLane : public RangeLane {
 public:
  // `weight` may be null. `field` is that of a further index.
  PointerLane(const StepContext& context, const PointerBuffers& buffers, const Field* weight,
              std::optional<size_t> field = {});

  Bytes pack(ParcelHeader& header, MutableBytes room) final;
  void deliver(const ParcelHeader& header, Bytes payload) final;
  void flush() final { builder_.flush(); }

  const PointerRunBuilder& builder() const { return builder_; }

 protected:
  size_t weight_size() const { return weight_encoder_ ? weight_encoder_->field().size() : 0; }

 private:
  size_t block_size_;  // among the extras
  PointerRunBuilder builder_;
  std::optional<WeightEncoder> weight_encoder_;
  RecordBlock weight_block_;
};

}  // namespace riffle
