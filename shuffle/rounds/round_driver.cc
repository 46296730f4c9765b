#include "shuffle/rounds/round_driver.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace riffle {
namespace {

// Rare enough that appends of a single record stay cheap.
constexpr double kSecondsBetweenServices = 1e-3;

// About the time that a peer takes for a few batches. Ranks that differ by less are in lockstep.
double slack_of(const WriterOptions& options) {
  return 0.01 + static_cast<double>(options.memory) / 2e9;
}

// Answers come within microseconds or else much later, when another process may need the core.
void pause_after(uint64_t tries) {
  constexpr uint64_t kTriesBeforeYielding = 64;
  if (tries >= kTriesBeforeYielding) sched_yield();
}

}  // namespace

OpenWriters& OpenWriters::of_process() {
  alignas(OpenWriters) static std::array<std::byte, sizeof(OpenWriters)> storage;
  static OpenWriters& writers = *new (storage.data()) OpenWriters;
  return writers;
}

RoundDriver::RoundDriver(OpenWriters& writers, Rounds& rounds, Failure& broken,
                         const WriterOptions& options)
    : writers_(writers),
      rounds_(rounds),
      broken_(broken),
      stall_(options.stall),
      // Pointers can be spilled at little cost, so nobody waits long for them, or is held up.
      patience_(options.sends_records() ? stall_ : std::min(stall_, slack_of(options))) {
  if (options.sends_records()) grace_ = std::min(stall_ / 4, slack_of(options));
  const std::lock_guard lock(writers_.mutex_);
  writers_.drivers_.push_back(*this);
  ++writers_.count_;
}

RoundDriver::~RoundDriver() {
  const std::lock_guard lock(writers_.mutex_);
  writers_.drivers_.erase(writers_.drivers_.iterator_to(*this));
  --writers_.count_;
}

// A writer that another thread is using is served by that thread.
template <typename Visit>
void RoundDriver::for_each_free(OpenWriters& writers, Visit visit) {
  const std::lock_guard lock(writers.mutex_);
  for (RoundDriver& driver : writers.drivers_) {
    const std::unique_lock own(driver.mutex_, std::try_to_lock);
    if (own) driver.broken_.guard([&] { visit(driver); });
  }
}

void RoundDriver::poll() {
  if (!rounds_.active()) return;
  if (rounds_.poll() || !rounds_.active()) {
    last_answer_ = last_unsummoned_ = MPI_Wtime();
    peers_silent_ = false;
  }
  awaited_ = awaited_ && rounds_.active();
}

bool RoundDriver::worth_waiting(double since, double patience) {
  if (std::isinf(patience)) return true;
  peers_silent_ = peers_silent_ || MPI_Wtime() - std::max(since, last_answer_) >= patience;
  return !peers_silent_;
}

void RoundDriver::answer_summons() {
  if (rounds_.summoned()) rounds_.join(Call::append, true);
}

void RoundDriver::answer_overdue_summons(double now) {
  if (!grace_) return;
  if (!rounds_.summoned()) {
    last_unsummoned_ = now;
  } else if (now - last_unsummoned_ >= *grace_) {
    rounds_.join(Call::append, true);
  }
}

bool RoundDriver::finish_within(double patience) {
  const double since = MPI_Wtime();
  for (uint64_t tries = 0;; pause_after(++tries)) {
    poll();
    if (!rounds_.active()) return true;
    if (!worth_waiting(since, patience)) return false;
    if (writers_.count_ > 1) {
      for_each_free(writers_, [&](RoundDriver& other) {
        if (&other == this) return;
        // After the roll call all ranks are in this round, and no other can hold it up.
        if (rounds_.in_roll_call()) other.answer_summons();
        other.poll();
      });
    } else if (std::isinf(patience)) {
      rounds_.wait();
      tries = 0;
    }
  }
}

bool RoundDriver::try_finish() {
  while (rounds_.active()) {
    if (!finish_within(patience_)) return false;
    if (writers_.count_ == 1) break;
    // Every peer has just been in this round, so one that summons us to another is waiting there.
    for_each_free(writers_, [&](RoundDriver& other) {
      if (&other != this) other.answer_summons();
    });
    finish_joined_rounds();
  }
  return true;
}

void RoundDriver::serve(bool append_ends) {
  const double since = MPI_Wtime();
  if (append_ends && since < next_service_) return;
  next_service_ = since + kSecondsBetweenServices;
  for_each_free(writers_, [&](RoundDriver& driver) {
    // An append with more batches will join its own writer's round anyway.
    if (&driver != this || append_ends) driver.answer_overdue_summons(since);
  });
  finish_joined_rounds();
}

void RoundDriver::finish_joined_rounds() {
  const double since = MPI_Wtime();
  for_each_free(writers_, [](RoundDriver& driver) { driver.awaited_ = driver.rounds_.active(); });
  bool waits = true;
  bool in_roll_call = false;
  for (uint64_t tries = 0; waits; pause_after(++tries)) {
    const bool answers = std::exchange(in_roll_call, false);
    waits = false;
    for_each_free(writers_, [&](RoundDriver& driver) {
      if (answers) driver.answer_summons();
      driver.poll();
      if (!driver.awaited_ || !driver.worth_waiting(since, std::min(stall_, driver.patience_)))
        return;
      waits = true;
      in_roll_call = in_roll_call || driver.rounds_.in_roll_call();
    });
  }
  if (broken_) throw Error(broken_.status, broken_.message.data());
}

void RoundDriver::await_all_ranks(OpenWriters& writers, MPI_Comm comm) {
  MPI_Request barrier = MPI_REQUEST_NULL;
  check_mpi(MPI_Ibarrier(comm, &barrier), "MPI_Ibarrier");
  await(writers, barrier, std::numeric_limits<double>::infinity());
}

bool RoundDriver::await(OpenWriters& writers, MPI_Request& request, double patience) {
  const bool is_bounded = !std::isinf(patience);
  const double since = is_bounded ? MPI_Wtime() : 0;
  int ended = 0;
  for (uint64_t tries = 0; ended == 0 && (is_bounded || writers.count_ > 0); pause_after(++tries)) {
    check_mpi(MPI_Test(&request, &ended, MPI_STATUS_IGNORE), "MPI_Test");
    if (is_bounded && ended == 0 && MPI_Wtime() - since > patience) return false;
    for_each_free(writers, [](RoundDriver& driver) {
      driver.answer_summons();
      driver.poll();
    });
  }
  check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE), "MPI_Wait");
  return true;
}

}  // namespace riffle
