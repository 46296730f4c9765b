// Decides when a rank waits for a round, and serves the rounds of all its open writers meanwhile.
//
// A round needs every rank, and a peer may be busy with another writer, or slow. So a rank that
// waits for a roll call joins the rounds that its other writers are summoned to, and a rank that is
// still appending joins those that it may have held up for long. It never joins sooner, since ranks
// that are about to need the round themselves would then each send their records in a round of
// their own.
#pragma once

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <mutex>

#include "shuffle/rounds/rounds.h"

namespace riffle {

class OpenWriters;

class RoundDriver : public boost::intrusive::list_base_hook<> {
 public:
  // The references outlive the driver. A failure of MPI while another writer serves these rounds is
  // kept in `broken`.
  RoundDriver(OpenWriters& writers, Rounds& rounds, Failure& broken, const WriterOptions& options);
  RoundDriver(const RoundDriver&) = delete;
  RoundDriver& operator=(const RoundDriver&) = delete;
  ~RoundDriver();

  // Held during each of the writer's calls, so that no other thread serves its rounds then.
  std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }

  // For collective calls: works until the round is over.
  void finish() { finish_within(std::numeric_limits<double>::infinity()); }
  // For append: the same, but returns false if the peers are silent for too long. It then does not
  // wait again until one answers.
  bool try_finish();

  // Between the batches of an append, and at its end: joins the rounds that this rank has held up,
  // and sees all rounds that it has joined to their end, unless their peers are silent.
  void serve(bool append_ends);

  // A barrier on the caller's communicator, in which the open writers are served.
  static void await_all_ranks(OpenWriters& writers, MPI_Comm comm);
  // Serves the open writers until the request has ended, or returns false after `patience` seconds.
  static bool await(OpenWriters& writers, MPI_Request& request, double patience);

 private:
  bool finish_within(double patience);
  void finish_joined_rounds();
  void poll();
  bool worth_waiting(double since, double patience);
  void answer_summons();
  void answer_overdue_summons(double now);
  template <typename Visit>
  static void for_each_free(OpenWriters& writers, Visit visit);

  OpenWriters& writers_;
  Rounds& rounds_;
  Failure& broken_;
  double stall_;
  double patience_;
  // How long an append may leave a summons unanswered, if there is a limit.
  std::optional<double> grace_;
  std::recursive_mutex mutex_;

  double last_answer_ = 0;
  double last_unsummoned_ = 0;
  bool peers_silent_ = false;
  bool awaited_ = false;  // by finish_joined_rounds, until the round ends
  double next_service_ = 0;
};

// The writers of one rank.
class OpenWriters {
 public:
  // Never destroyed, since a host may close a writer from a static destructor.
  static OpenWriters& of_process();

 private:
  friend class RoundDriver;

  std::mutex mutex_;
  boost::intrusive::list<RoundDriver> drivers_;
  std::atomic<size_t> count_ = 0;
};

}  // namespace riffle
