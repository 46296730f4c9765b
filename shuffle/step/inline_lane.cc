#include "shuffle/step/inline_lane.h"

#include <utility>

namespace riffle {

InlineLane::InlineLane(const StepContext& context, RecordSink& sink)
    : RangeLane(context, context.buffers.inline_outbox_keys),
      context_(context),
      sink_(sink),
      record_size_(context.schema.record_size()),
      inbox_(context.schema, context.buffers.inline_pairs, context.workers) {}

void InlineLane::add(const uint8_t* rows, std::span<const uint32_t> order,
                     std::span<const Key> keys) {
  std::copy(keys.begin(), keys.end(), outbox_.add(keys.size(), 0).keys.begin());
  borrowed_rows_ = rows;
  borrowed_order_ = order;
}

void InlineLane::release() {
  constexpr size_t kRowsInTask = 8192;
  const std::span<const uint32_t> order = std::exchange(borrowed_order_, {});
  if (order.empty() || outbox_.size() == 0) return;
  uint8_t* out = &context_.buffers.inline_outbox[(outbox_.size() - order.size()) * record_size_];
  context_.workers.for_each(divide_up(order.size(), kRowsInTask), [&](size_t task) {
    const size_t first = task * kRowsInTask;
    const size_t count = std::min(kRowsInTask, order.size() - first);
    vector_kernels().gather(borrowed_rows_, record_size_, &order[first], count, count,
                            out + first * record_size_);
  });
}

Bytes InlineLane::pack(ParcelHeader& header, MutableBytes room) {
  constexpr size_t kMostRecords = std::numeric_limits<decltype(header.count)>::max();
  const Outbox::Slice slice = outbox_.take(std::min(room.size() / record_size_, kMostRecords));
  const size_t count = slice.keys.size();
  header.count = static_cast<uint16_t>(count);
  const size_t copied = outbox_.size() - borrowed_order_.size();
  if (slice.position < copied) {
    return context_.buffers.inline_outbox.subspan(slice.position * record_size_,
                                                  count * record_size_);
  }
  const std::span<const uint32_t> order = borrowed_order_.subspan(slice.position - copied);
  vector_kernels().gather(borrowed_rows_, record_size_, order.data(), count, order.size(),
                          room.data());
  return room.first(count * record_size_);
}

void InlineLane::deliver(const ParcelHeader&, Bytes payload) {
  const MutableBytes inbox = context_.buffers.inline_inbox;
  while (!payload.empty()) {
    if (inbox_.size() * record_size_ == inbox.size()) flush();
    const size_t used = inbox_.size() * record_size_;
    const size_t size = std::min(payload.size(), inbox.size() - used);
    std::memcpy(&inbox[used], payload.data(), size);
    inbox_.add(payload.data(), size / record_size_);
    payload = payload.subspan(size);
  }
}

void InlineLane::flush_with_peers(size_t received) {
  const size_t capacity = context_.buffers.inline_inbox.size() / record_size_;
  mean_inbox_ += received;
  if (mean_inbox_ + received <= capacity - capacity / 8) return;
  mean_inbox_ = 0;
  flush();
  context_.buffers.touch_inline_inbox();
}

void InlineLane::flush() {
  if (inbox_.size() == 0) return;
  const Buffers& buffers = context_.buffers;
  const std::span<uint32_t> order = array_of<uint32_t>(buffers.inline_pairs).first(inbox_.size());
  inbox_.sort(buffers.scratch, order.data(), nullptr);
  sink_.write(RunKind::owned, buffers.inline_inbox.data(), order);
}

}  // namespace riffle
