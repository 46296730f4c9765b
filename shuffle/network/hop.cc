#include "shuffle/network/hop.h"

#include <algorithm>

namespace riffle {

HopSender::HopSender(Requests& requests, const Route& route, size_t hop, MutableBytes memory)
    : requests_(requests),
      slots_(requests.claim(kMostInFlight)),
      route_(route),
      hop_(hop),
      peers_(route.peers(hop)),
      filling_(memory.first(memory.size() / kBuffers)),
      filling_bundles_(peers_.size()),
      wave_(memory.last(memory.size() / kBuffers)),
      wave_bundles_(peers_.size()),
      next_peer_(position_for(route.first_owner())) {}

size_t HopSender::position_for(uint32_t owner) const {
  return std::lower_bound(peers_.begin(), peers_.end(), route_.next(hop_, owner)) - peers_.begin();
}

std::optional<MutableBytes> HopSender::room(size_t size) {
  if (filled_ + sizeof(ParcelHeader) + size > filling_.size()) {
    if (!wave_has_left()) return std::nullopt;
    launch();
  }
  return filling_.subspan(filled_ + sizeof(ParcelHeader));
}

void HopSender::add(ParcelHeader header, Bytes payload) {
  header.last = 0;
  store(&filling_[filled_], header);
  uint8_t* body = &filling_[filled_] + sizeof(ParcelHeader);
  if (body != payload.data()) std::memcpy(body, payload.data(), payload.size());

  Bundle& bundle = filling_bundles_[position_for(header.owner)];
  if (bundle.size == 0) bundle.offset = static_cast<uint32_t>(filled_);
  adjacent_ = adjacent_ && bundle.offset + bundle.size == filled_;
  bundle.size += header.parcel_size();
  filled_ += header.parcel_size();
}

void HopSender::launch() {
  if (adjacent_) {
    std::swap(filling_, wave_);
    wave_bundles_.swap(filling_bundles_);
  } else {
    uint32_t offset = 0;
    for (size_t peer = 0; peer < peers_.size(); ++peer) {
      wave_bundles_[peer] = {offset, 0};
      offset += filling_bundles_[peer].size;
    }
    for (size_t at = 0; at < filled_;) {
      const auto header = load<ParcelHeader>(&filling_[at]);
      Bundle& bundle = wave_bundles_[position_for(header.owner)];
      std::memcpy(&wave_[bundle.offset + bundle.size], &filling_[at], header.parcel_size());
      bundle.size += header.parcel_size();
      at += header.parcel_size();
    }
  }
  std::fill(filling_bundles_.begin(), filling_bundles_.end(), Bundle());
  filled_ = 0;
  adjacent_ = true;
  unsent_ = peers_.size();
  wave_has_left();
}

bool HopSender::wave_has_left() {
  for (Requests::Slot slot = slots_; slot < slots_ + kMostInFlight; ++slot) {
    while (unsent_ > 0 && !requests_.busy(slot)) {
      --unsent_;
      const size_t peer = next_peer_++ % peers_.size();
      const MutableBytes message =
          wave_.subspan(wave_bundles_[peer].offset, wave_bundles_[peer].size);
      // A last message is flagged, or else empty.
      if (closed_ && !message.empty()) message[offsetof(ParcelHeader, last)] = 1;
      if (closed_ || !message.empty()) {
        requests_.send(slot, message, peers_[peer], hop_tag(hop_), true);
      }
    }
  }
  return !requests_.any_busy(slots_, kMostInFlight);
}

bool HopSender::advance(bool complete) {
  if (!wave_has_left()) return false;
  if (closed_ || !complete) return closed_;
  closed_ = true;
  launch();
  return wave_has_left();
}

HopReceiver::HopReceiver(Requests& requests, size_t hop, MutableBytes memory)
    : requests_(requests), slots_(requests.claim(kBuffers)), hop_(hop), memory_(memory) {}

MutableBytes HopReceiver::buffer(size_t index) const {
  const size_t size = memory_.size() / kBuffers;
  return memory_.subspan(index * size, size);
}

void HopReceiver::start(size_t senders) {
  senders_ = senders;
  post();
}

// Each remaining sender owes at least one message, so every receive is matched within the round
// and none ever has to be cancelled.
void HopReceiver::post() {
  for (; posted_ < std::min(kBuffers, senders_); ++posted_) {
    const size_t index = (oldest_ + posted_) % kBuffers;
    requests_.receive(slots_ + index, buffer(index), MPI_ANY_SOURCE, hop_tag(hop_));
  }
}

// Messages are taken in the order in which their receives were posted, so a sender's last message
// comes after its others.
bool HopReceiver::peek(ParcelHeader& header, Bytes& payload) {
  while (posted_ > 0 && !requests_.busy(slots_ + oldest_)) {
    const Bytes message = buffer(oldest_).first(requests_.received(slots_ + oldest_));
    if (taken_ < message.size()) {
      header = load<ParcelHeader>(&message[taken_]);
      payload = message.subspan(taken_ + sizeof(ParcelHeader), header.size);
      return true;
    }
    if (message.empty() || load<ParcelHeader>(message.data()).last != 0) --senders_;
    taken_ = 0;
    oldest_ = (oldest_ + 1) % kBuffers;
    --posted_;
    post();
  }
  return false;
}

}  // namespace riffle
