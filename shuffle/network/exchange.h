// Streams every rank's parcels to their owners, in fixed memory however large or skewed the round.
//
// It cannot deadlock: a parcel only ever moves to a later hop, each hop has its own buffers, and
// the owner always takes what arrives, writing a run if it must.
#pragma once

#include <vector>

#include "shuffle/network/hop.h"

namespace riffle {

class Exchange {
 public:
  static constexpr size_t buffers(size_t hops) {
    return hops * (HopSender::kBuffers + HopReceiver::kBuffers) + 1;
  }
  static constexpr size_t least_message_size(size_t record_size) {
    return std::max(32 * kKiB, 2 * record_size);
  }

  // `memory` is buffers(route.hops()) messages large.
  Exchange(const Communicator& communicator, Requests& requests, const Route& route,
           size_t record_size, MutableBytes memory);

  void start(Endpoint& endpoint);
  // Does all that needs no waiting. Returns whether the exchange is over on this rank.
  bool advance();

 private:
  // The first hop from `hop` on that leads away from this rank; hops() if it is the owner.
  size_t next_hop(size_t hop, uint32_t owner) const;
  void take_arrivals(size_t hop);
  void pack_parcels();

  const Route& route_;
  uint32_t rank_;
  uint32_t ranks_;
  MutableBytes own_parcel_;
  size_t least_room_;
  std::vector<HopSender> senders_;
  std::vector<HopReceiver> receivers_;
  Endpoint* endpoint_ = nullptr;
  uint32_t owner_ = 0;
  uint32_t owners_left_ = 0;
};

}  // namespace riffle
