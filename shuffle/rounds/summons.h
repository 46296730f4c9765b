// Tells ranks that have not joined a round that a peer's append waits for it.
//
// In every round each rank sends one empty message to each of its neighbours in the tree, so none
// is left over when the writer closes. A rank sends them as soon as it needs the round or hears
// that another does. Otherwise it sends them after the roll call, when all have joined. So a
// message that reaches a rank between rounds is a summons.
#pragma once

#include "shuffle/network/tree.h"

namespace riffle {

class Summons {
 public:
  Summons(Requests& requests, Tree::Neighbours neighbours);

  // Between rounds.
  bool has_arrived() const { return requests_.has_arrived(kSummonsTag); }

  // On joining a round.
  void start(bool needs_round);
  // Does all that needs no waiting. Returns whether the round's messages have all come and gone.
  bool advance(bool all_have_joined);

 private:
  void send();

  Requests& requests_;
  Tree::Neighbours neighbours_;
  Requests::Slot receive_slots_;
  Requests::Slot send_slots_;
  bool sent_ = false;
};

}  // namespace riffle
