#include "shuffle/step/id_lane.h"

#include <utility>

#include "libindex/id_entries.h"

namespace riffle {
namespace {

constexpr size_t kSmallestEntry = sizeof(uint32_t) + 1;
constexpr size_t kLargestEntry = sizeof(uint32_t) + 5;

}  // namespace

IdLane::IdLane(const StepContext& context)
    : Lane(context.buffers.id_outbox, context.rank),
      context_(context),
      owner_shift_(64 - static_cast<unsigned>(std::bit_width(context.ranks))),
      block_mask_((uint32_t{1} << (owner_shift_ - 32)) - 1),
      places_(context.ranks),
      builder_(context.schema, RunKind::id, context.buffers.id_inbox, context.buffers.scratch,
               context.log, context.workers) {}

void IdLane::add_run(const Run& run) {
  // The more ranks, the fewer blocks an entry can tell apart, so a run may make several batches.
  const uint64_t batch_rows = (uint64_t{block_mask_} + 1) * run.block_rows;
  const uint32_t ranks = context_.ranks;
  const unsigned shift = owner_shift_;
  for (uint64_t first = 0; first < run.count; first += batch_rows) {
    const std::span<uint64_t> ids(id_buffer() + first, std::min(batch_rows, run.count - first));
    Key* const begin = ids.data() + run.count;
    Key* end = begin;
    uint32_t* counts = places_.data();
    std::fill(places_.begin(), places_.end(), 0);
    for_each_id_entry(ids, run.block_rows,
                      [&end, counts, ranks, shift](IdHash hash, uint32_t block) {
                        const uint32_t owner = hash.owner(ranks);
                        ++counts[owner];
                        *end++ = Key{owner} << shift | Key{block} << 32 | hash.fingerprint();
                      });
    const auto first_block = static_cast<uint32_t>(run.first_block + first / run.block_rows);
    const std::span<const Key> entries(begin, end);
    if (outbox_.has_room(entries.size())) {
      order_by_owner(entries, outbox_.add(entries.size(), first_block).keys.data());
    } else {
      // The IDs are no longer needed, so their buffer is reused.
      order_by_owner(entries, ids.data());
      context_.spill.add(kIdLane, ids.first(entries.size()), first_block);
    }
  }
}

// Orders the entries by owner, and within an owner leaves them by block. That is all the order
// that the cuts between owners need.
void IdLane::order_by_owner(std::span<const Key> entries, Key* out) {
  const unsigned shift = owner_shift_;
  uint32_t* places = places_.data();
  uint32_t sum = 0;
  for (uint32_t& place : places_) sum += std::exchange(place, sum);
  for (const Key entry : entries) out[places[entry >> shift]++] = entry;
}

Bytes IdLane::pack(ParcelHeader& header, MutableBytes room) {
  const Outbox::Slice slice =
      outbox_.take(std::min(room.size() / kLargestEntry, kMostKeysInParcel));
  const uint32_t mask = block_mask_;
  uint32_t block = block_of(slice.keys[0]);
  header.count = static_cast<uint16_t>(slice.keys.size());
  header.target = slice.target + block;
  uint8_t* out = room.data();
  for (const Key entry : slice.keys) {
    const uint32_t next = static_cast<uint32_t>(entry >> 32) & mask;
    store(out, static_cast<uint32_t>(entry));
    out = put_varint(out + sizeof(uint32_t), next - block);
    block = next;
  }
  return {room.data(), out};
}

void IdLane::deliver(const ParcelHeader& header, Bytes payload) {
  std::array<NarrowPair, kMostKeysInParcel> storage;
  const std::span<NarrowPair> ids(storage.data(), header.count);
  uint32_t block = header.target;
  if (payload.size() == ids.size() * kSmallestEntry) {
    // As nearly always, every varint is one byte.
    for (size_t i = 0; i < ids.size(); ++i) {
      const uint8_t* entry = &payload[i * kSmallestEntry];
      ids[i] = {load<uint32_t>(entry), block += entry[sizeof(uint32_t)]};
    }
  } else {
    ByteReader in(payload);
    for (NarrowPair& id : ids) {
      id.key = in.fixed<uint32_t>();
      id.tag = block += static_cast<uint32_t>(in.varint());
    }
  }
  builder_.add_ids(header.source, ids);
}

}  // namespace riffle
