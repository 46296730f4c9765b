// The two lanes that divide by key: pointers, and records that travel inline.
#pragma once

#include "libindex/pointer_run_builder.h"
#include "libindex/row_sort.h"
#include "libpartition/balancer.h"
#include "shuffle/step/lane.h"
#include "shuffle/step/record_sink.h"

namespace riffle {

// How one lane's keys are divided during one step.
struct Partition {
  Partition(size_t owners, bool is_root)
      : table(owners - 1), balancer(is_root ? std::optional<Balancer>(owners) : std::nullopt) {}

  std::vector<Cut> table;
  uint64_t negotiations = 0;  // 0 until there is a table
  std::optional<Balancer> balancer;
};

class RangeLane : public Lane {
 public:
  RangeLane(const StepContext& context, std::span<Key> outbox, MutableBytes weights = {})
      : Lane(outbox, context.rank, weights), partition_(context.ranks, context.rank == 0) {}

  Partition& partition() { return partition_; }
  Cut cut_before(uint32_t owner) const final { return partition_.table[owner - 1]; }

 private:
  Partition partition_;
};

// A batch in the outbox is the keys of one source run. A parcel is some of them, and then a block
// of their weights if pointers carry any.
class PointerLane final : public RangeLane {
 public:
  // `weight` may be null.
  PointerLane(const StepContext& context, const Field* weight);

  Bytes pack(ParcelHeader& header, MutableBytes room) override;
  void deliver(const ParcelHeader& header, Bytes payload) override;
  void flush() override { builder_.flush(); }

 private:
  PointerRunBuilder builder_;
  std::optional<WeightEncoder> weight_encoder_;
  RecordBlock weight_block_;
};

class InlineLane final : public RangeLane {
 public:
  InlineLane(const StepContext& context, RecordSink& sink);

  // Queues rows order[0], order[1], ..., which have these keys and fit the outbox. They are only
  // borrowed: if they are sent at once, that spares a copy. Call release before the next add.
  void add(const uint8_t* rows, std::span<const uint32_t> order, std::span<const Key> keys);
  // Copies the borrowed rows to the outbox, unless they have been sent.
  void release();

  Bytes pack(ParcelHeader& header, MutableBytes room) override;
  void deliver(const ParcelHeader& header, Bytes payload) override;
  void flush() override;
  // After a round in which the mean owner received this many records. An owner that flushes within
  // a round holds up every rank, so all owners flush together, before most of them would have to.
  void flush_with_peers(size_t received);

 private:
  const StepContext& context_;
  RecordSink& sink_;
  size_t record_size_;
  // The outbox's last batch, while it is borrowed.
  const uint8_t* borrowed_rows_ = nullptr;
  std::span<const uint32_t> borrowed_order_;
  RowSorter inbox_;
  size_t mean_inbox_ = 0;  // the same on every rank
};

}  // namespace riffle
