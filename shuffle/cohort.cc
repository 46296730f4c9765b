#include "shuffle/cohort.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace riffle {
namespace {

enum class Intent : int64_t { open, begin_step, end_step, wait, close };
constexpr int64_t kIntents = 5;

}  // namespace

class Cohort {
 public:
  explicit Cohort(MPI_Comm comm) : communicator_(comm) {}

  // Collective. The cohort of these ranks, which is new unless they have a writer open.
  static std::shared_ptr<Cohort> of(MPI_Comm comm);

  // Held during each collective call.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  // Collective. Returns only if all ranks have this intent for this writer, and none has a cause.
  void agree(Intent intent, const CohortWriter* writer, const Cause& cause);

  void add(const std::shared_ptr<CohortWriter>& writer) {
    writer->number_ = ++opened_;
    writers_.push_back(writer);
  }
  void remove(const CohortWriter& writer) {
    std::erase_if(writers_, [&](const auto& each) { return each.get() == &writer; });
  }

 private:
  // A rank's call is a number that holds the writer, the intent and the rank, in that order.
  int64_t call_of(int64_t writer, Intent intent) const {
    return (writer * kIntents + static_cast<int64_t>(intent)) * communicator_.size() +
           communicator_.rank();
  }
  std::string describe(int64_t call) const;
  [[noreturn]] void interrupt(Intent intent, const CohortWriter* writer, bool calls_differ,
                              Failure why);

  Communicator communicator_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<CohortWriter>> writers_;
  int64_t opened_ = 0;
  // The greatest call, minus the least, and whether any rank has a cause. MPI may still write to
  // it after PeersAbsent.
  std::array<int64_t, 3> greatest_{};
};

std::shared_ptr<Cohort> Cohort::of(MPI_Comm comm) {
  static std::mutex mutex;
  static std::vector<std::weak_ptr<Cohort>> cohorts;
  {
    const std::lock_guard lock(mutex);
    std::erase_if(cohorts, [](const auto& cohort) { return cohort.expired(); });
    for (const std::weak_ptr<Cohort>& known : cohorts) {
      std::shared_ptr<Cohort> cohort = known.lock();
      int likeness = MPI_UNEQUAL;
      if (cohort) {
        check_mpi(MPI_Comm_compare(comm, cohort->communicator_.get(), &likeness),
                  "MPI_Comm_compare");
      }
      if (likeness != MPI_UNEQUAL) return cohort;
    }
  }
  RoundDriver::await_all_ranks(OpenWriters::of_process(), comm);
  auto cohort = std::make_shared<Cohort>(comm);
  const std::lock_guard lock(mutex);
  cohorts.push_back(cohort);
  return cohort;
}

void Cohort::agree(Intent intent, const CohortWriter* writer, const Cause& cause) {
  const int64_t call = call_of(writer != nullptr ? writer->number_ : 0, intent);
  greatest_ = {call, -call, cause.message.empty() ? 0 : 1};
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Iallreduce(MPI_IN_PLACE, greatest_.data(), static_cast<int>(greatest_.size()),
                           MPI_INT64_T, MPI_MAX, communicator_.get(), &request),
            "MPI_Iallreduce");
  if (!RoundDriver::await(OpenWriters::of_process(), request, cause.patience)) throw PeersAbsent();

  const int64_t first = -greatest_[1];
  const int64_t last = greatest_[0];
  const bool calls_differ = first / communicator_.size() != last / communicator_.size();
  if (!calls_differ && greatest_[2] == 0) return;
  Failure why;
  if (!cause.message.empty()) why.guard([&] { fail(RIFFLE_CANCELLED, cause.message); });
  if (communicator_.agree(why)) {
    why.guard([&] {
      fail(RIFFLE_MISMATCH, "the ranks made different calls: ", describe(first), ", but ",
           describe(last));
    });
  }
  interrupt(intent, writer, calls_differ, why);
}

std::string Cohort::describe(int64_t call) const {
  constexpr std::array kVerbs = {" created a writer", " began a step of ", " ended a step of ",
                                 " waited for ", " closed "};
  const int64_t what = call / communicator_.size();
  std::string text = concat("rank ", call % communicator_.size(), kVerbs.at(what % kIntents));
  for (const auto& writer : writers_) {
    if (writer->number_ == what / kIntents) text += writer->path_;
  }
  return text;
}

// Ranks in different calls may be at different depths of their unwinding, so no step can stay open.
// A writer that any rank closes is closed on all, since that rank will not come back to it.
void Cohort::interrupt(Intent intent, const CohortWriter* writer, bool calls_differ, Failure why) {
  std::string message = why.message.data();
  Failure lost;
  const auto attempt = [&lost](auto work) {
    Failure failure;
    if (!failure.guard(work) && !lost) lost = failure;
  };
  for (const auto& each : std::vector(writers_)) {
    const bool is_called = each.get() == writer;
    const bool closes = communicator_.least(is_called && intent == Intent::close ? 0 : 1) == 0;
    const bool ends = calls_differ || closes || (is_called && intent == Intent::end_step);
    const std::lock_guard lock(each->mutex_);
    if (ends && each->has_step_) {
      message += concat("; step ", each->step_, " of ", each->path_, " is discarded");
      each->interruption_ = message;
      attempt([&] { each->discard_step(); });
    }
    if (closes) {
      each->interruption_ = message;
      attempt([&] { each->release(); });
    }
  }
  if (lost) fail(lost.status, lost.message.data(), "; and then ", message);
  fail(why.status, message);
}

std::shared_ptr<CohortWriter> CohortWriter::open(MPI_Comm comm, const OpenRequest& request,
                                                 const Cause& cause, const Failure& failure) {
  check_communicator(comm);
  const std::shared_ptr<Cohort> cohort = Cohort::of(comm);
  const auto lock = cohort->lock();
  cohort->agree(Intent::open, nullptr, cause);
  auto opened = std::make_shared<CohortWriter>();
  opened->path_ = request.path;
  opened->writer_ = Writer::open(comm, request, failure);
  opened->is_open_ = true;
  opened->cohort_ = cohort;
  cohort->add(opened);
  return opened;
}

// Runs work(Cohort&) under the cohort's lock. Returns false instead if the writer is closed. It has
// then left its cohort, so that on every rank a cohort ends with its last writer.
template <typename Work>
bool CohortWriter::with_cohort(Work work) {
  std::shared_ptr<Cohort> cohort;
  {
    const std::lock_guard lock(mutex_);
    cohort = cohort_;
  }
  if (!cohort) return false;
  const auto lock = cohort->lock();
  if (!is_open_) return false;
  work(*cohort);
  return true;
}

void CohortWriter::fail_closed() const {
  fail(RIFFLE_OUT_OF_ORDER, "the writer of ", path_, " is closed",
       interruption_.empty() ? "" : ", since ", interruption_);
}

void CohortWriter::require_step() const {
  if (has_step_) return;
  if (!interruption_.empty()) fail(RIFFLE_CANCELLED, interruption_);
  if (!is_open_) fail_closed();
  fail(RIFFLE_OUT_OF_ORDER, "no step of ", path_, " is open");
}

void CohortWriter::begin_step(int64_t step, double time, const Cause& cause) {
  const bool was_open = with_cohort([&](Cohort& cohort) {
    cohort.agree(Intent::begin_step, this, cause);
    const std::lock_guard lock(mutex_);
    if (has_step_) {
      fail(RIFFLE_OUT_OF_ORDER, "step ", step_, " of ", path_,
           " is still open; a writer has one step at a time");
    }
    writer_->begin_step(step, time);
    step_ = step;
    has_step_ = true;
    interruption_.clear();
  });
  if (!was_open) fail_closed();
}

void CohortWriter::append(std::span<const riffle_column> columns, size_t count) {
  const std::lock_guard lock(mutex_);
  require_step();
  ignore_failure([&] { writer_->append(columns.data(), columns.size(), count); });
}

void CohortWriter::end_step(bool waits, const Cause& cause) {
  const bool was_open = with_cohort([&](Cohort& cohort) {
    require_step();
    cohort.agree(Intent::end_step, this, cause);
    const std::lock_guard lock(mutex_);
    has_step_ = false;
    if (waits) {
      writer_->end_step();
    } else {
      writer_->end_step_async();
    }
  });
  if (!was_open) require_step();
}

void CohortWriter::wait() {
  const bool was_open = with_cohort([&](Cohort& cohort) {
    cohort.agree(Intent::wait, this, {});
    const std::lock_guard lock(mutex_);
    if (has_step_) {
      fail(RIFFLE_OUT_OF_ORDER, "step ", step_, " of ", path_,
           " is still open; wait between steps");
    }
    writer_->wait();
  });
  if (!was_open) fail_closed();
}

void CohortWriter::close(const Cause& cause) {
  with_cohort([&](Cohort& cohort) {
    cohort.agree(Intent::close, this, cause);
    const std::lock_guard lock(mutex_);
    interruption_.clear();
    const bool had_step = has_step_;
    Failure lost;
    if (had_step) lost.guard([&] { discard_step(); });
    release();
    lost.throw_if_any();
    if (had_step) {
      fail(RIFFLE_OUT_OF_ORDER, "step ", step_, " of ", path_,
           " was still open when its writer closed, and is discarded");
    }
  });
}

void CohortWriter::discard_step() {
  has_step_ = false;
  writer_->abort_step();
}

void CohortWriter::release() {
  const std::unique_ptr<Writer> writer = std::move(writer_);
  is_open_ = false;
  std::exchange(cohort_, nullptr)->remove(*this);
  writer->close();
}

}  // namespace riffle
