#include "shuffle/rounds/summons.h"

namespace riffle {

Summons::Summons(Requests& requests, Tree::Neighbours neighbours)
    : requests_(requests),
      neighbours_(std::move(neighbours)),
      receive_slots_(requests.claim(neighbours_.size())),
      send_slots_(requests.claim(neighbours_.size())) {}

void Summons::start(bool needs_round) {
  for (size_t i = 0; i < neighbours_.size(); ++i) {
    requests_.receive(receive_slots_ + i, {}, static_cast<int>(neighbours_[i]), kSummonsTag);
  }
  sent_ = false;
  if (needs_round) send();
}

void Summons::send() {
  for (size_t i = 0; i < neighbours_.size(); ++i) {
    requests_.send(send_slots_ + i, {}, neighbours_[i], kSummonsTag, false);
  }
  sent_ = true;
}

bool Summons::advance(bool all_have_joined) {
  size_t heard = 0;
  for (size_t i = 0; i < neighbours_.size(); ++i)
    heard += requests_.busy(receive_slots_ + i) ? 0 : 1;
  if (!sent_ && (heard > 0 || all_have_joined)) send();
  return sent_ && heard == neighbours_.size() &&
         !requests_.any_busy(send_slots_, neighbours_.size());
}

}  // namespace riffle
