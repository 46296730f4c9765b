// The lane of the ID index. Whoever writes a block of records sends, for each ID in it, a
// fingerprint and the block's number to the owner of the ID's hash.
#pragma once

#include <vector>

#include "libindex/pointer_run_builder.h"
#include "shuffle/step/lane.h"

namespace riffle {

// In the outbox an entry is one key: owner | block within the batch | fingerprint. On the network
// it is the fingerprint, and then how many blocks further on it is than the entry before.
class IdLane final : public Lane {
 public:
  // For each record of the largest run: its ID, and its entry.
  static constexpr size_t kScratchPerRecord = 2 * sizeof(uint64_t);

  explicit IdLane(const StepContext& context);

  // Where the IDs of a run's records go, in order, before add_run.
  uint64_t* id_buffer() const { return array_of<uint64_t>(context_.buffers.scratch).data(); }
  // Queues their entries. Those that do not fit the outbox are spilled.
  void add_run(const Run& run);

  Cut cut_before(uint32_t owner) const override { return {Key{owner} << owner_shift_, 0}; }
  Bytes pack(ParcelHeader& header, MutableBytes room) override;
  void deliver(const ParcelHeader& header, Bytes payload) override;
  void flush() override { builder_.flush(); }

  uint64_t stored_bytes() const { return builder_.bytes_written(); }

 private:
  uint32_t block_of(Key entry) const { return static_cast<uint32_t>(entry >> 32) & block_mask_; }
  void order_by_owner(std::span<const Key> entries, Key* out);

  const StepContext& context_;
  unsigned owner_shift_;
  uint32_t block_mask_;
  std::vector<uint32_t> places_;  // for each owner: first its count of entries, then where they go
  PointerRunBuilder builder_;
};

}  // namespace riffle
