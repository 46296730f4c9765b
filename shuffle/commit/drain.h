// One rank's commits on their way to the dataset: it copies their logs from the stage, syncs and
// marks them, and on rank 0 publishes each once every rank has. It makes no MPI call.
//
// The work is done by its thread, or after stop by the caller. It goes no further than its first
// failure, so commits appear in order and with no gap.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "formats/dataset/dataset_writer.h"
#include "shuffle/commit/deferred_files.h"
#include "shuffle/network/failure.h"

namespace riffle {

// Until it is sealed, the drain touches only its files' journal.
struct PendingCommit {
  PendingCommit(int64_t ordinal, FileSystem& real, const JournalHeader& header, Stage* stage,
                std::function<void()> wake)
      : number(ordinal),
        first(header.first),
        files(real, header, stage, std::move(wake)),
        commit{first.home()} {}

  int64_t number;  // the same on all ranks
  StepId first;
  DeferredFiles files;
  Commit commit;  // on rank 0
  bool is_sealed = false;
  bool is_marked = false;  // since it may have to be published without word from the other ranks
  bool is_durable = false;
};

class Drain {
 public:
  static constexpr int64_t kNone = std::numeric_limits<int64_t>::max();

  // The references outlive it. `dataset` is set on rank 0.
  Drain(const DatasetDirectory& directory, std::optional<DatasetWriter>& dataset, uint32_t rank,
        uint32_t ranks, bool has_stage);
  // What is left stays for 'riffle drain'.
  ~Drain();

  PendingCommit& add(int64_t number, const JournalHeader& header, Stage* stage);
  // Returns whether the commit can now finish, whatever becomes of this process.
  bool seal(PendingCommit& pending, bool is_marked) noexcept;

  // Returns false if the system has no thread to give.
  bool start() noexcept;
  void stop() noexcept;

  struct Backlog {
    size_t commits = 0;
    size_t bytes = 0;
    bool has_failed = false;
  };
  // Of sealed commits.
  Backlog backlog() const;

  // ---- After stop ----

  // Makes the logs of sealed commits durable, and closes all files.
  void finish_logs() noexcept;
  // Publishes the commits before this one, whose logs are durable on all ranks.
  void publish_before(int64_t number) noexcept;
  // The first commit that has failed here, and why.
  int64_t failed_number() const { return failed_number_; }
  const Failure& failure() const { return failure_; }
  const std::list<PendingCommit>& left() const { return commits_; }
  void clear() noexcept;

 private:
  void run();
  void wake();
  template <typename Work>
  bool attempt(int64_t number, Work work) noexcept;
  // The thread is alone. The caller has all ranks with it.
  bool advance_logs(bool is_alone);
  void mark(const PendingCommit& pending);
  bool publish_first(bool awaits_marks);
  PendingCommit* first_durable();
  void remove_first();

  const DatasetDirectory& directory_;
  std::optional<DatasetWriter>& dataset_;
  uint32_t rank_;
  uint32_t ranks_;
  bool has_stage_;
  Buffer buffer_;
  std::thread thread_;

  mutable std::mutex mutex_;  // for the rest, and for is_sealed
  std::condition_variable woken_;
  bool has_news_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> is_stuck_ = false;  // for want of a mark
  std::list<PendingCommit> commits_;
  int64_t failed_number_ = kNone;
  Failure failure_;
};

}  // namespace riffle
