// Rounds: the only way in which ranks communicate while a step is open.
//
//   roll call -> threshold of the hot keys -> a table for each lane -> exchange
//
// Invariants:
//  - Every rank takes part in every round, in the same order. It joins from append when an outbox
//    is full, when it is summoned (see round_driver.h), and from any collective call until a roll
//    call finds no rank still appending.
//  - What a round does follows from its roll call alone, so all ranks pass through the same phases.
//  - A round can be left at any point and resumed in a later call; no phase blocks.
//  - Nothing here allocates, so a rank that is out of memory still answers. Only MPI can fail it.
#pragma once

#include "shuffle/network/exchange.h"
#include "shuffle/rounds/negotiator.h"
#include "shuffle/rounds/summons.h"
#include "shuffle/step/step_writer.h"

namespace riffle {

enum class Call : uint32_t {
  append = 1,
  begin_step = 2,
  end_step = 4,
  abort_step = 8,
  close = 16,
  end_step_async = 32,
  wait = 64
};

// What the ranks say as they join a round, merged.
struct Roll {
  uint32_t calls = 0;  // a bit for each Call
  uint32_t news = 0;   // bits that mean nothing to the rounds
  bool failed = false;
  bool more = false;  // some rank has records for a later round
  // For each Call but append: the lowest rank that makes it. With begin_step: the steps asked for.
  std::array<uint32_t, 6> callers = {~0U, ~0U, ~0U, ~0U, ~0U, ~0U};
  int64_t lowest_step = std::numeric_limits<int64_t>::max();
  int64_t highest_step = std::numeric_limits<int64_t>::min();
  std::array<uint64_t, kMostLanes> queued{};
  uint64_t keys_for_threshold = 0;

  void merge(const Roll& other);
  bool has(Call call) const { return (calls & static_cast<uint32_t>(call)) != 0; }
  // Whether ranks are in different collective calls.
  bool mixed() const { return std::popcount(calls & ~static_cast<uint32_t>(Call::append)) > 1; }
  bool discards_step() const {
    return failed || mixed() || has(Call::abort_step) || has(Call::close);
  }
};

class Rounds {
 public:
  Rounds(const Communicator& communicator, const Route& route, const WriterMemory& plan,
         size_t record_size, MutableBytes exchange_memory);

  // Between rounds: the step whose outboxes they serve, or null.
  void attach(StepWriter* step);

  bool active() const { return phase_ != Phase::idle; }
  bool in_roll_call() const { return phase_ == Phase::roll_call; }
  // Whether a peer's append waits for a round that this rank has not joined.
  bool summoned() const { return step_ != nullptr && !active() && summons_.has_arrived(); }
  // Between rounds: joins the next.
  void join(Call call, bool more, int64_t step = 0, uint32_t news = 0);

  // Does what can be done at once. Returns whether any peer has answered.
  bool poll();
  // After poll, in an active round: waits until a peer answers.
  void wait() { requests_.wait(); }

  // Of the latest round.
  const Roll& roll() const { return roll_.value; }
  // Since attach: the rounds that moved records, and this rank's time in cutting tables.
  uint64_t count() const { return count_; }
  double negotiation_seconds() const { return negotiation_seconds_; }

  // Runs one reduction to its end. Only where all ranks are known to do the same.
  void reduce(Reduction& reduction);

 private:
  enum class Phase { idle, roll_call, threshold, table, exchange };

  bool advance();
  bool advance_negotiation();
  void enter_next_phase();
  bool begin_phase();
  bool begin_table();

  uint32_t rank_;
  Requests requests_;
  Tree tree_;
  Summons summons_;
  Negotiator negotiator_;
  Exchange exchange_;
  StructReduction<Roll> roll_;
  StepWriter* step_ = nullptr;
  Phase phase_ = Phase::idle;
  size_t lane_ = 0;  // whose table is being settled
  uint64_t count_ = 0;
  double phase_began_ = 0;
  double negotiation_seconds_ = 0;
};

}  // namespace riffle
