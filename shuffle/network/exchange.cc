#include "shuffle/network/exchange.h"

namespace riffle {

Exchange::Exchange(const Communicator& communicator, Requests& requests, const Route& route,
                   size_t record_size, MutableBytes memory)
    : route_(route), rank_(communicator.rank()), ranks_(communicator.size()) {
  const size_t message_size = memory.size() / buffers(route.hops());
  const auto take = [&](size_t messages) {
    const MutableBytes part = memory.first(messages * message_size);
    memory = memory.subspan(part.size());
    return part;
  };
  own_parcel_ = take(1);
  // Less room than this would only make for small parcels.
  least_room_ = std::max(message_size / 8, record_size);
  senders_.reserve(route.hops());
  receivers_.reserve(route.hops());
  for (size_t hop = 0; hop < route.hops(); ++hop) {
    senders_.emplace_back(requests, route, hop, take(HopSender::kBuffers));
    receivers_.emplace_back(requests, hop, take(HopReceiver::kBuffers));
  }
}

void Exchange::start(Endpoint& endpoint) {
  for (size_t hop = 0; hop < route_.hops(); ++hop) {
    senders_[hop].start();
    receivers_[hop].start(senders_[hop].peer_count());
  }
  endpoint_ = &endpoint;
  owner_ = route_.first_owner();
  owners_left_ = ranks_;
  endpoint.select(owner_);
}

size_t Exchange::next_hop(size_t hop, uint32_t owner) const {
  while (hop < route_.hops() && route_.next(hop, owner) == rank_) ++hop;
  return hop;
}

void Exchange::take_arrivals(size_t hop) {
  ParcelHeader header;
  Bytes payload;
  while (receivers_[hop].peek(header, payload)) {
    const size_t onward = next_hop(hop + 1, header.owner);
    if (onward == route_.hops()) {
      endpoint_->deliver(header, payload);
    } else if (senders_[onward].room(payload.size())) {
      senders_[onward].add(header, payload);
    } else {
      return;
    }
    receivers_[hop].pop(header);
  }
}

void Exchange::pack_parcels() {
  while (owners_left_ > 0) {
    const size_t hop = next_hop(0, owner_);
    while (endpoint_->has_parcel()) {
      ParcelHeader header{.owner = owner_, .source = rank_};
      if (hop == route_.hops()) {
        const Bytes payload = endpoint_->pack(header, own_parcel_);
        endpoint_->deliver(header, payload);
      } else if (const auto room = senders_[hop].room(least_room_)) {
        const Bytes payload = endpoint_->pack(header, *room);
        senders_[hop].add(header, payload);
      } else {
        return;
      }
    }
    owner_ = (owner_ + 1) % ranks_;
    --owners_left_;
    endpoint_->select(owner_);
  }
}

bool Exchange::advance() {
  for (size_t hop = route_.hops(); hop-- > 0;) take_arrivals(hop);
  pack_parcels();
  // A hop has all that it will carry once this rank's own parcels and all earlier hops are in.
  bool complete = owners_left_ == 0;
  bool sent = true;
  for (size_t hop = 0; hop < route_.hops(); ++hop) {
    sent = senders_[hop].advance(complete) && sent;
    complete = complete && receivers_[hop].complete();
  }
  return complete && sent;
}

}  // namespace riffle
