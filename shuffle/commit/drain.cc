#include "shuffle/commit/drain.h"

#include <algorithm>

#include "libindex/workers.h"

namespace riffle {
namespace {

using std::chrono::milliseconds;

// Each look for the other ranks' marks lists a directory.
constexpr milliseconds kShortestPause{2};
constexpr milliseconds kLongestPause{250};
constexpr size_t kPiecesAtOnce = 64;

}  // namespace

Drain::Drain(const DatasetDirectory& directory, std::optional<DatasetWriter>& dataset,
             uint32_t rank, uint32_t ranks, bool has_stage)
    : directory_(directory),
      dataset_(dataset),
      rank_(rank),
      ranks_(ranks),
      has_stage_(has_stage),
      buffer_(has_stage ? JournalWriter::kLargestPiece : 0) {}

Drain::~Drain() {
  stop();
  for (PendingCommit& pending : commits_) pending.files.keep_journal();
}

PendingCommit& Drain::add(int64_t number, const JournalHeader& header, Stage* stage) {
  std::list<PendingCommit> added;
  PendingCommit& pending =
      added.emplace_back(number, directory_.files(), header, stage, [this] { wake(); });
  const std::lock_guard lock(mutex_);
  commits_.splice(commits_.end(), added);
  return pending;
}

void Drain::wake() {
  const std::lock_guard lock(mutex_);
  has_news_ = true;
  woken_.notify_one();
}

template <typename Work>
bool Drain::attempt(int64_t number, Work work) noexcept {
  Failure failure;
  if (failure.guard(work)) return true;
  const std::lock_guard lock(mutex_);
  if (number < failed_number_) std::tie(failed_number_, failure_) = std::tie(number, failure);
  return false;
}

bool Drain::seal(PendingCommit& pending, bool is_marked) noexcept {
  const bool is_safe = (!dataset_ || attempt(pending.number, [&] { pending.commit.seal(); })) &&
                       (!is_marked || pending.files.seal(pending.commit.manifests));
  pending.is_marked = is_marked;
  {
    const std::lock_guard lock(mutex_);
    pending.is_sealed = true;
  }
  wake();
  return is_safe;
}

bool Drain::start() noexcept {
  if (!thread_.joinable()) ignore_failure([this] { thread_ = start_thread([this] { run(); }); });
  return thread_.joinable();
}

void Drain::stop() noexcept {
  if (!thread_.joinable()) return;
  is_stopping_ = true;
  wake();
  thread_.join();
  is_stopping_ = false;
}

Drain::Backlog Drain::backlog() const {
  const std::lock_guard lock(mutex_);
  Backlog backlog{.has_failed = failed_number_ != kNone || is_stuck_};
  for (const PendingCommit& pending : commits_) {
    if (!pending.is_sealed) break;
    ++backlog.commits;
    backlog.bytes += pending.commit.manifests.size();
  }
  return backlog;
}

void Drain::remove_first() {
  std::list<PendingCommit> removed;
  const std::lock_guard lock(mutex_);
  removed.splice(removed.end(), commits_, commits_.begin());
}

// Returns whether it has done anything.
bool Drain::advance_logs(bool is_alone) {
  std::unique_lock lock(mutex_);
  const auto next = std::ranges::find(commits_, false, &PendingCommit::is_durable);
  if (next == commits_.end() || next->number >= failed_number_) return false;
  PendingCommit& pending = *next;
  const bool is_sealed = pending.is_sealed;
  lock.unlock();

  if ((is_alone && is_stuck_) || (!is_sealed && !(is_alone && pending.files.is_pressing())))
    return false;
  size_t pieces = 0;
  attempt(pending.number, [&] {
    while (pieces < kPiecesAtOnce && pending.files.copy_next(buffer_)) ++pieces;
    if (pieces == kPiecesAtOnce || !is_sealed) return;
    pending.files.sync();
    // Only 'riffle drain' takes a mark at its word after a power loss.
    if (has_stage_ && pending.is_marked && rank_ != 0) directory_.sync_step(pending.first);
    pending.files.close();
    pending.is_durable = true;
  });
  // Rank 0's journal has the manifests, and stays until they are published.
  if (pending.is_durable && rank_ != 0) mark(pending);
  return pieces > 0 || is_sealed;
}

// A mark that fails may be there all the same, so that is no failure of the commit. The ranks just
// have to settle it together.
void Drain::mark(const PendingCommit& pending) {
  Failure failure;
  if (pending.is_marked)
    failure.guard([&] {
      directory_.files().create(directory_.mark_path(pending.first, rank_), WriteMode::buffered);
    });
  if (failure) is_stuck_ = true;
  if (!is_stuck_) remove_first();
}

PendingCommit* Drain::first_durable() {
  const std::lock_guard lock(mutex_);
  const bool has_one = rank_ == 0 && !commits_.empty() && commits_.front().is_durable &&
                       commits_.front().number < failed_number_;
  return has_one ? &commits_.front() : nullptr;
}

// Returns whether it has.
bool Drain::publish_first(bool awaits_marks) {
  PendingCommit* pending = first_durable();
  // The other ranks will report in person on one that they do not mark.
  if (pending == nullptr || (awaits_marks && !pending->is_marked)) return false;
  bool is_published = false;
  attempt(pending->number, [&] {
    if (awaits_marks && !directory_.has_marks(pending->first, ranks_)) return;
    dataset_->publish(pending->commit);
    is_published = true;
  });
  if (!is_published) return false;
  if (pending->is_marked && ranks_ > 1)
    ignore_failure([&] { directory_.remove_marks(pending->first); });
  remove_first();
  return true;
}

void Drain::run() {
  milliseconds pause = kShortestPause;
  while (!is_stopping_) {
    const bool has_advanced = advance_logs(true);
    if (publish_first(true) || has_advanced) {
      pause = kShortestPause;
      continue;
    }
    const bool awaits_marks = first_durable() != nullptr;
    std::unique_lock lock(mutex_);
    const auto has_news = [this] { return std::exchange(has_news_, false); };
    if (awaits_marks) {
      woken_.wait_for(lock, pause, has_news);
      pause = std::min(pause * 3 / 2, kLongestPause);
    } else {
      woken_.wait(lock, has_news);
    }
  }
}

void Drain::finish_logs() noexcept {
  while (advance_logs(false)) continue;
  for (PendingCommit& pending : commits_) pending.files.close();
}

void Drain::publish_before(int64_t number) noexcept {
  while (!commits_.empty() && commits_.front().number < number && publish_first(false)) continue;
}

void Drain::clear() noexcept {
  commits_.clear();
  failed_number_ = kNone;
  failure_ = {};
  is_stuck_ = false;
}

}  // namespace riffle
