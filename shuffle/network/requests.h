// All of a writer's messages in flight, in one array, so that one call waits for any of them.
#pragma once

#include <array>

#include "shuffle/network/communicator.h"

namespace riffle {

constexpr int kTreeTag = 0;
constexpr int kSummonsTag = 1;
constexpr int hop_tag(size_t hop) { return 2 + static_cast<int>(hop); }

class Requests {
 public:
  using Slot = size_t;

  explicit Requests(const Communicator& communicator);
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;
  ~Requests();

  // Sets `count` consecutive slots aside, and returns the first.
  Slot claim(size_t count);

  // A synchronous send ends only once the peer is receiving it, so messages cannot pile up there.
  void send(Slot slot, Bytes bytes, uint32_t to, int tag, bool synchronous);
  // `from` may be MPI_ANY_SOURCE.
  void receive(Slot slot, MutableBytes into, int from, int tag);

  // These change only in test and wait.
  bool busy(Slot slot) const { return requests_[slot] != MPI_REQUEST_NULL; }
  bool any_busy(Slot first, size_t count) const;
  size_t received(Slot slot) const { return sizes_[slot]; }

  // With something in flight. `test` returns whether anything has ended, and `wait` waits for that.
  bool test();
  void wait();

  // Whether a message has arrived that no receive is posted for.
  bool has_arrived(int tag) const;

 private:
  static constexpr size_t kSlots = 72;

  void note_ended(int index, const MPI_Status& status);

  MPI_Comm comm_;
  int claimed_ = 0;
  std::array<MPI_Request, kSlots> requests_;
  std::array<bool, kSlots> receiving_{};
  std::array<size_t, kSlots> sizes_{};
};

}  // namespace riffle
