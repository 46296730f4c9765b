#include "shuffle/step/pointer_lane.h"

#include <utility>

namespace riffle {

PointerLane::PointerLane(const StepContext& context, const PointerBuffers& buffers,
                         const Field* weight, std::optional<size_t> field)
    : RangeLane(context, buffers.outbox, buffers.extras),
      block_size_(field ? sizeof(uint32_t) : 0),
      builder_(context.schema, field ? RunKind::index : RunKind::pointer, buffers.inbox,
               context.buffers.scratch, context.log, context.workers, field.value_or(0)) {
  if (weight == nullptr) return;
  builder_.carry(*weight, buffers.inbox_weights);
  weight_encoder_.emplace(*weight, kMostPackedRows);
}

Bytes PointerLane::pack(ParcelHeader& header, MutableBytes room) {
  const size_t extra_size = block_size_ + weight_size();
  const size_t fitting = (room.size() - most_sorted_size(0) - 1) / (sizeof(Key) + 1 + extra_size);
  const Outbox::Slice slice =
      outbox_.take(std::min(fitting, extra_size > 0 ? kMostPackedRows : kMostKeysInParcel));
  const size_t count = slice.keys.size();
  header.count = static_cast<uint16_t>(count);
  header.target = slice.target;
  uint8_t* end = pack_sorted(slice.keys, room.data());
  if (block_size_ > 0) {
    std::array<uint64_t, kMostPackedRows> blocks;
    uint64_t bits = 0;
    for (size_t i = 0; i < count; ++i)
      bits |= blocks[i] = load<uint32_t>(&slice.extras[i * extra_size]);
    *end = static_cast<uint8_t>(packing_width(bits));
    end = pack_bits({blocks.data(), count}, *end, end + 1);
  }
  if (weight_encoder_) {
    const StridedValues weights{&slice.extras[block_size_], static_cast<ptrdiff_t>(extra_size),
                                weight_size()};
    weights.copy(count, weight_encoder_->weights(), weights.size);
    end = std::ranges::copy(weight_encoder_->encode(count), end).out;
  }
  return {room.data(), end};
}

void PointerLane::deliver(const ParcelHeader& header, Bytes payload) {
  std::array<Key, kMostKeysInParcel> storage;
  const std::span<Key> keys(storage.data(), header.count);
  ByteReader in(payload);
  unpack_sorted(in, keys);
  std::array<uint64_t, kMostPackedRows> block_storage;
  const std::span<uint64_t> blocks(block_storage.data(), block_size_ > 0 ? keys.size() : 0);
  if (block_size_ > 0) unpack_bits(in, in.fixed<uint8_t>(), blocks);
  alignas(uint64_t) std::array<uint8_t, kMostPackedRows * sizeof(uint64_t)> weights;
  if (weight_encoder_) {
    weight_block_.open(in.rest(), {&weight_encoder_->field(), 1}, keys.size());
    weight_block_.decode(0, 0, keys.size(), weights.data());
  }
  builder_.add_keys({header.source, header.target}, keys, weights.data(), blocks);
}

}  // namespace riffle
