#include "shuffle/rounds/rounds.h"

#include <algorithm>

namespace riffle {
namespace {

// Under hybrid each lane may miss its own balance by this share of the other's mean load, so that
// the noise of a few hot records does not force a new table in every round.
constexpr double kSlackFromOtherLane = 0.005;

}  // namespace

void Roll::merge(const Roll& other) {
  calls |= other.calls;
  news |= other.news;
  failed = failed || other.failed;
  more = more || other.more;
  for (size_t i = 0; i < callers.size(); ++i) callers[i] = std::min(callers[i], other.callers[i]);
  lowest_step = std::min(lowest_step, other.lowest_step);
  highest_step = std::max(highest_step, other.highest_step);
  for (size_t lane = 0; lane < kMostLanes; ++lane) queued[lane] += other.queued[lane];
  keys_for_threshold += other.keys_for_threshold;
}

Rounds::Rounds(const Communicator& communicator, const Route& route, const WriterMemory& plan,
               size_t record_size, MutableBytes exchange_memory)
    : rank_(communicator.rank()),
      requests_(communicator),
      tree_(communicator, requests_, Negotiator::message_size(communicator.size(), plan.knots)),
      summons_(requests_, tree_.neighbours()),
      negotiator_(communicator.size(), plan.knots),
      exchange_(communicator, requests_, route, record_size, exchange_memory) {}

void Rounds::attach(StepWriter* step) {
  step_ = step;
  count_ = 0;
  negotiation_seconds_ = 0;
}

void Rounds::join(Call call, bool more, int64_t step, uint32_t news) {
  Roll& own = roll_.value = Roll();
  own.calls = static_cast<uint32_t>(call);
  own.more = more;
  own.news = news;
  if (call != Call::append) own.callers.at(std::countr_zero(own.calls) - 1) = rank_;
  if (call == Call::begin_step) own.lowest_step = own.highest_step = step;
  if (step_ != nullptr) {
    step_->begin_round();
    own.failed = step_->will_fail();
    own.keys_for_threshold = step_->keys_for_threshold().size();
    for (size_t lane = 0; lane < kMostLanes; ++lane) {
      if (step_->lane(lane) != nullptr) own.queued[lane] = step_->lane(lane)->outbox().size();
    }
  }
  phase_ = Phase::roll_call;
  summons_.start(call == Call::append);
  tree_.start(roll_);
}

bool Rounds::begin_table() {
  RangeLane* own = step_->range_lane(lane_);
  if (own == nullptr || roll().queued[lane_] == 0 || own->partition().is_fixed) return false;
  RoundOutlook outlook{.last = !roll().more};
  if (lane_ < kIdLane) {
    RangeLane* other = step_->range_lane(lane_ == kPointerLane ? kInlineLane : kPointerLane);
    if (other != nullptr && other->partition().balancer) {
      outlook.slack = kSlackFromOtherLane * other->partition().balancer->mean_load();
    }
  }
  negotiator_.begin_table(own->partition(), own->outbox().sending(), outlook);
  return true;
}

// Returns false if this round has no need of the phase.
bool Rounds::begin_phase() {
  if (phase_ == Phase::exchange) {
    const bool has_records = roll().queued[kPointerLane] + roll().queued[kInlineLane] > 0;
    if (std::ranges::max(roll().queued) == 0) return false;
    count_ += has_records ? 1 : 0;
    exchange_.start(*step_);
    return true;
  }
  if (phase_ == Phase::threshold) {
    if (roll().keys_for_threshold == 0) return false;
    negotiator_.begin_threshold(step_->keys_for_threshold(), step_->hot_share());
  } else if (!begin_table()) {
    return false;
  }
  phase_began_ = MPI_Wtime();
  negotiator_.prepare();
  tree_.start(negotiator_);
  return true;
}

void Rounds::enter_next_phase() {
  while (phase_ != Phase::exchange) {
    if (phase_ != Phase::table || ++lane_ == kMostLanes) {
      phase_ = Phase(static_cast<int>(phase_) + 1);
      lane_ = 0;
    }
    if (begin_phase()) return;
  }
  phase_ = Phase::idle;
}

bool Rounds::advance_negotiation() {
  while (tree_.advance()) {
    if (!negotiator_.prepare()) return true;
    tree_.start(negotiator_);
  }
  return false;
}

bool Rounds::advance() {
  while (phase_ != Phase::idle) {
    if (phase_ == Phase::roll_call) {
      const bool called = tree_.advance();
      if (!summons_.advance(called) || !called) return false;
      if (step_ == nullptr || roll().discards_step()) {
        if (step_ != nullptr) step_->cancel();
        phase_ = Phase::idle;
        break;
      }
    } else if (phase_ == Phase::exchange) {
      if (!exchange_.advance()) return false;
      step_->end_exchange(roll().queued[kInlineLane]);
    } else {
      if (!advance_negotiation()) return false;
      if (negotiator_.recutting()) negotiation_seconds_ += MPI_Wtime() - phase_began_;
      if (phase_ == Phase::threshold && negotiator_.threshold()) {
        step_->set_threshold(*negotiator_.threshold());
      }
    }
    enter_next_phase();
  }
  return true;
}

bool Rounds::poll() {
  bool answered = false;
  while (!advance() && requests_.test()) answered = true;
  return answered;
}

void Rounds::reduce(Reduction& reduction) {
  tree_.start(reduction);
  while (!tree_.advance()) requests_.wait();
}

}  // namespace riffle
