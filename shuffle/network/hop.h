// One hop of an exchange on one rank: what it sends to its peers, and what it receives from them.
// Its four buffers do not grow with the number of peers.
#pragma once

#include <optional>
#include <vector>

#include "libpartition/route.h"
#include "shuffle/network/parcel.h"
#include "shuffle/network/requests.h"

namespace riffle {

// Parcels collect in one buffer while the previous wave leaves from another, a message a peer.
class HopSender {
 public:
  static constexpr size_t kBuffers = 2;
  static constexpr size_t kMemoryPerPeer = 5 * sizeof(uint32_t);

  // `memory` is kBuffers messages large.
  HopSender(Requests& requests, const Route& route, size_t hop, MutableBytes memory);

  size_t peer_count() const { return peers_.size(); }
  void start() { closed_ = false; }

  // At least `size` bytes for the next parcel's payload, or nothing until a wave has left.
  std::optional<MutableBytes> room(size_t size);
  // The payload is copied unless it already lies at the start of that room.
  void add(ParcelHeader header, Bytes payload);

  // Keeps the wave going. Once told that nothing more will be added, it sends every peer a last
  // message, and returns true when all have left.
  bool advance(bool complete);

 private:
  static constexpr size_t kMostInFlight = 16;

  // A peer's parcels in a buffer, if they are adjacent.
  struct Bundle {
    uint32_t offset = 0;
    uint32_t size = 0;
  };

  // The place among the peers of the one that leads to an owner.
  size_t position_for(uint32_t owner) const;
  bool wave_has_left();
  void launch();

  Requests& requests_;
  Requests::Slot slots_;
  const Route& route_;
  size_t hop_;
  std::vector<uint32_t> peers_;

  MutableBytes filling_;
  size_t filled_ = 0;
  std::vector<Bundle> filling_bundles_;
  bool adjacent_ = true;

  MutableBytes wave_;
  std::vector<Bundle> wave_bundles_;
  size_t unsent_ = 0;  // peers that the wave has yet to come to
  size_t next_peer_;
  bool closed_ = true;
};

class HopReceiver {
 public:
  static constexpr size_t kBuffers = 2;

  // `memory` is kBuffers messages large.
  HopReceiver(Requests& requests, size_t hop, MutableBytes memory);

  void start(size_t senders);

  // The next parcel, if one has arrived. It stays until pop.
  bool peek(ParcelHeader& header, Bytes& payload);
  void pop(const ParcelHeader& header) { taken_ += header.parcel_size(); }
  // Whether every sender's last message has been taken.
  bool complete() const { return senders_ == 0; }

 private:
  MutableBytes buffer(size_t index) const;
  void post();

  Requests& requests_;
  Requests::Slot slots_;
  size_t hop_;
  MutableBytes memory_;
  size_t senders_ = 0;  // that have not sent their last
  size_t oldest_ = 0;
  size_t posted_ = 0;
  size_t taken_ = 0;  // bytes of the oldest message
};

}  // namespace riffle
