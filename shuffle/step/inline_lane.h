// The lane of records that travel whole.
#pragma once

#include "libindex/row_sort.h"
#include "shuffle/step/range_lane.h"
#include "shuffle/step/record_sink.h"

namespace riffle {

class InlineLane : public RangeLane {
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

 protected:
  const StepContext& context_;
  RecordSink& sink_;
  size_t record_size_;

 private:
  // The outbox's last batch, while it is borrowed.
  const uint8_t* borrowed_rows_ = nullptr;
  std::span<const uint32_t> borrowed_order_;
  RowSorter inbox_;
  size_t mean_inbox_ = 0;  // the same on every rank
};

}  // namespace riffle
