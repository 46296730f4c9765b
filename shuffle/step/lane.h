// A lane carries one kind of thing from sources to owners: pointers, records, or entries of an
// index. Each has an outbox on the source's side, and builds runs on the owner's.
#pragma once

#include "formats/log/log_writer.h"
#include "libindex/workers.h"
#include "shuffle/network/parcel.h"
#include "shuffle/step/buffers.h"
#include "shuffle/step/outbox.h"
#include "shuffle/step/spill.h"

namespace riffle {

constexpr size_t kMostLanes = kFirstIndexLane + kMostIndexes;

// What the parts of a step's writer share. All of it outlives them.
struct StepContext {
  const KeyedSchema& schema;
  const Buffers& buffers;
  const Workers& workers;
  LogWriter& log;
  Spill& spill;
  uint32_t rank;
  uint32_t ranks;
};

class Lane {
 public:
  // Whatever is decoded from a parcel of keys or IDs stays in the fastest cache.
  static constexpr size_t kMostKeysInParcel = 4096;
  static constexpr Cut kLowest{0, 0};
  static constexpr Cut kHighest{std::numeric_limits<Key>::max(), Cut::kWhole};

  Lane(std::span<Key> outbox, uint32_t rank, MutableBytes extras = {})
      : outbox_(outbox, uint64_t{rank} << 32, extras) {}
  virtual ~Lane() = default;

  Outbox& outbox() { return outbox_; }
  const Outbox& outbox() const { return outbox_; }

  // The cut between an owner and the one before it.
  virtual Cut cut_before(uint32_t owner) const = 0;
  // Takes the next parcel from the outbox; as Endpoint::pack, and sets count and target.
  virtual Bytes pack(ParcelHeader& header, MutableBytes room) = 0;
  virtual void deliver(const ParcelHeader& header, Bytes payload) = 0;
  // Writes out what has been delivered.
  virtual void flush() = 0;

 protected:
  Outbox outbox_;
};

}  // namespace riffle
