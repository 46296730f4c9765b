// The unit that travels from a source to an owner. A message is one or more parcels.
#pragma once

#include "formats/base/bytes.h"

namespace riffle {

// Each further index has a lane, from the last of these on.
enum LaneNumber : uint8_t { kPointerLane, kInlineLane, kIdLane, kFirstIndexLane };

// `size` bytes of payload follow it, unaligned.
struct ParcelHeader {
  uint32_t owner = 0;
  uint32_t source = 0;
  uint32_t target =
      0;  // in the source's log: the run of these keys, or the first block of an index
  uint32_t size = 0;
  uint16_t count = 0;
  uint8_t lane = 0;
  uint8_t last = 0;  // on a message's first parcel: its sender has no more for this hop

  uint32_t parcel_size() const { return static_cast<uint32_t>(sizeof(ParcelHeader)) + size; }
};

// The two ends of an exchange on one rank. Neither fails: what goes wrong is kept for the commit.
class Endpoint {
 public:
  // Turns to another owner's share of what this rank sends.
  virtual void select(uint32_t owner) = 0;
  virtual bool has_parcel() = 0;
  // Fills the header, and returns a payload that fits `room` and may lie in it. The room holds at
  // least one record and a little more.
  virtual Bytes pack(ParcelHeader& header, MutableBytes room) = 0;

  virtual void deliver(const ParcelHeader& header, Bytes payload) = 0;

 protected:
  ~Endpoint() = default;
};

}  // namespace riffle
