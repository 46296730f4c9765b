// Writers for a host with exceptions, in which one rank can leave the common order of calls at any
// point, and unwind its open steps and writers while its peers go on to other ones.
//
// The writers that are open on the same ranks are a cohort. Before each collective call its ranks
// tell each other, on one communicator, which call they are about to make and whether they have
// failed. Only if all agree is the call made. Otherwise all discard and close the same things, and
// throw the same error. Each call of a rank thus pairs with one call of every peer, whichever it
// is.
#pragma once

#include <atomic>
#include <exception>
#include <limits>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "shuffle/writer.h"

namespace riffle {

class Cohort;

// What has gone wrong on this rank before a collective call. It makes that call fail on all ranks,
// with RIFFLE_CANCELLED.
struct Cause {
  std::string message;  // empty if all is well
  // Seconds to wait for peers, which may themselves be waiting for this rank in the host's code.
  double patience = std::numeric_limits<double>::infinity();
};

// Thrown when that time is over. The call cannot be taken back, so the job can only be aborted.
struct PeersAbsent : std::exception {};

// Its functions are those of Writer. Any thread may call them.
class CohortWriter {
 public:
  // Collective. `failure` is a mistake in this rank's request. The cohort keeps the writer until it
  // is closed.
  static std::shared_ptr<CohortWriter> open(MPI_Comm comm, const OpenRequest& request,
                                            const Cause& cause, const Failure& failure);

  void begin_step(int64_t step, double time, const Cause& cause);
  // Local if the cohort has discarded the step already.
  void end_step(bool waits, const Cause& cause);
  void wait();
  // Does nothing if the cohort has closed the writer already.
  void close(const Cause& cause);

  // Runs work(Writer&), which makes local calls only.
  template <typename Work>
  void with_writer(Work work) {
    const std::lock_guard lock(mutex_);
    if (!is_open_) fail_closed();
    work(*writer_);
  }
  // A failure of the writer's own is left for end_step, which reports it on all ranks alike.
  void append(std::span<const riffle_column> columns, size_t count);

  bool is_open() const { return is_open_; }
  bool has_step() const { return has_step_; }

 private:
  friend class Cohort;

  template <typename Work>
  bool with_cohort(Work work);
  [[noreturn]] void fail_closed() const;
  void require_step() const;
  void discard_step();
  void release();

  std::shared_ptr<Cohort> cohort_;
  int64_t number_ = 0;  // the same on all ranks
  std::string path_;

  // Taken after the cohort's. What follows changes only under both.
  std::mutex mutex_;
  std::unique_ptr<Writer> writer_;
  int64_t step_ = 0;
  std::atomic<bool> is_open_ = false;
  std::atomic<bool> has_step_ = false;
  std::string interruption_;  // why the cohort has discarded the step or closed the writer
};

}  // namespace riffle
