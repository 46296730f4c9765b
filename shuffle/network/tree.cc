#include "shuffle/network/tree.h"

#include <algorithm>

namespace riffle {

Tree::Tree(const Communicator& communicator, Requests& requests, size_t message_size)
    : requests_(requests),
      receive_slot_(requests.claim(1)),
      send_slots_(requests.claim(kChildren)),
      rank_(communicator.rank()),
      first_child_(std::min(rank_ * kChildren + 1, communicator.size())),
      children_(std::min(kChildren, communicator.size() - first_child_)),
      inbox_(divide_up(message_size, sizeof(uint64_t))) {}

Tree::Neighbours Tree::neighbours() const {
  Neighbours ranks;
  if (rank_ > 0) ranks.push_back(parent());
  for (uint32_t child = 0; child < children_; ++child) ranks.push_back(first_child_ + child);
  return ranks;
}

void Tree::start(Reduction& reduction) {
  reduction_ = &reduction;
  asked_ = 0;
  ask_next_child();
}

// Children are heard in a fixed order, so the same keys always give the same table.
void Tree::ask_next_child() {
  if (asked_ < children_) {
    requests_.receive(receive_slot_, inbox(), static_cast<int>(first_child_ + asked_++), kTreeTag);
    phase_ = Phase::gathering;
  } else if (rank_ == 0) {
    spread(inbox().first(reduction_->decide(inbox())));
  } else {
    requests_.receive(receive_slot_, inbox(), static_cast<int>(parent()), kTreeTag);
    requests_.send(send_slots_, reduction_->contribution(), parent(), kTreeTag, false);
    phase_ = Phase::awaiting_decision;
  }
}

void Tree::spread(Bytes decision) {
  for (uint32_t child = 0; child < children_; ++child) {
    requests_.send(send_slots_ + child, decision, first_child_ + child, kTreeTag, false);
  }
  reduction_->accept(decision);
  phase_ = Phase::spreading;
}

bool Tree::advance() {
  while (phase_ != Phase::over) {
    if (requests_.busy(receive_slot_) || requests_.any_busy(send_slots_, kChildren)) return false;
    if (phase_ == Phase::gathering) {
      reduction_->absorb(received());
      ask_next_child();
    } else if (phase_ == Phase::awaiting_decision) {
      spread(received());
    } else {
      phase_ = Phase::over;
    }
  }
  return true;
}

}  // namespace riffle
