// All-reduce: every rank contributes, contributions merge on their way up a tree, the root decides,
// and the decision comes back down. No rank hears from more than a few others.
//
// It is built from point-to-point messages, not MPI's non-blocking collectives, so that the merge
// is ours and contributions may vary in size.
#pragma once

#include <boost/container/static_vector.hpp>
#include <vector>

#include "shuffle/network/requests.h"

namespace riffle {

// None of these allocates or fails. All bytes passed in are aligned for any number.
class Reduction {
 public:
  virtual void absorb(Bytes contribution) = 0;
  // This rank's own, merged with all that it has absorbed.
  virtual Bytes contribution() const = 0;
  // On the root only. Returns the size of the decision.
  virtual size_t decide(MutableBytes decision) = 0;
  virtual void accept(Bytes decision) = 0;

 protected:
  ~Reduction() = default;
};

// A reduction on a plain struct with a merge function; the decision is the merged struct.
template <typename T>
class StructReduction final : public Reduction {
 public:
  T value;

  void absorb(Bytes contribution) override { value.merge(load<T>(contribution.data())); }
  Bytes contribution() const override { return bytes_of(std::span(&value, 1)); }
  size_t decide(MutableBytes decision) override {
    store(decision.data(), value);
    return sizeof(T);
  }
  void accept(Bytes decision) override { value = load<T>(decision.data()); }
};

class Tree {
 public:
  static constexpr uint32_t kChildren = 4;
  using Neighbours = boost::container::static_vector<uint32_t, kChildren + 1>;

  // No contribution or decision exceeds message_size.
  Tree(const Communicator& communicator, Requests& requests, size_t message_size);

  void start(Reduction& reduction);
  // Does all that needs no waiting. Returns whether the reduction is over on this rank.
  bool advance();

  // The parent and children of this rank.
  Neighbours neighbours() const;

 private:
  enum class Phase { gathering, awaiting_decision, spreading, over };

  MutableBytes inbox() { return mutable_bytes_of(std::span(inbox_)); }
  Bytes received() { return inbox().first(requests_.received(receive_slot_)); }
  uint32_t parent() const { return (rank_ - 1) / kChildren; }
  void ask_next_child();
  void spread(Bytes decision);

  Requests& requests_;
  Requests::Slot receive_slot_;
  Requests::Slot send_slots_;
  uint32_t rank_;
  uint32_t first_child_;
  uint32_t children_;
  std::vector<uint64_t> inbox_;
  Reduction* reduction_ = nullptr;
  Phase phase_ = Phase::over;
  uint32_t asked_ = 0;
};

}  // namespace riffle
