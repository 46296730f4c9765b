#include "shuffle/commit/committer.h"

namespace riffle {
namespace {

// Each holds a few descriptors.
constexpr size_t kMostPendingCommits = 16;
// Bundles are for small steps: one stays on the stage, and in the dataset, until all of it can go.
constexpr uint64_t kLargestBundledLog = 256 * kMiB;
// A reader reads all of a bundle's manifests to get one.
constexpr size_t kMostBundledManifestBytes = 2 * kMiB;
// What the root's memory has for each rank, beyond the manifest being made.
constexpr size_t kSpareBytesPerRank = 100;

}  // namespace

Committer::Committer(const DatasetDirectory& directory, const WriterOptions& options, uint32_t rank,
                     uint32_t ranks, std::span<const uint32_t> node, LogPlace place)
    : directory_(directory),
      options_(options),
      rank_(rank),
      ranks_(ranks),
      place_(place),
      drain_(directory, dataset_, rank, ranks, !options.stage.empty()) {
  if (!options.stage.empty())
    stage_.emplace(directory.files(), options.stage, options.stage_size, node.size(),
                   node.front() == rank);
}

uint32_t Committer::news() const {
  if (is_settled_) return 0;
  const Drain::Backlog backlog = drain_.backlog();
  const bool is_backlogged = backlog.commits >= kMostPendingCommits ||
                             backlog.bytes > options_.memory / 64 + kSpareBytesPerRank * ranks_;
  const bool is_full =
      open_ != nullptr && (place_.base >= kLargestBundledLog ||
                           open_->commit.manifests.size() >=
                               std::min<size_t>(options_.memory / 128, kMostBundledManifestBytes));
  return (backlog.has_failed ? kHasFailed : 0U) | (is_full ? kBundleIsFull : 0U) |
         (is_backlogged ? kIsBacklogged : 0U);
}

Failure Committer::make_way_for(int64_t step, uint32_t news, const Communicator& communicator) {
  const bool joins_bundle = open_id_ && (news & kBundleIsFull) == 0 && step > last_kept_;
  if ((news & kHasFailed) != 0 || (!joins_bundle && (news & kIsBacklogged) != 0))
    return settle(communicator);
  return open_id_ && !joins_bundle ? release(communicator) : Failure();
}

StepId Committer::begin_step(int64_t step, const Communicator& communicator, Failure& failure) {
  if (open_id_) {
    open_id_->step = step;
    return *open_id_;
  }
  struct {
    StepId id;
    uint64_t writer = 0;
  } begun;
  if (dataset_) {
    failure.guard([&] {
      dataset_->begin(step, options_.steps_per_commit > 1, begun.id);
      begun.writer = dataset_->writer();
    });
  }
  communicator.broadcast(begun);
  is_settled_ = false;
  open_id_ = begun.id;
  place_.base = 0;
  ++commits_;
  // A job that has lost the dataset must not clear the stage of the one that has it.
  Stage* stage = stage_ && begun.writer != 0 ? &*stage_ : nullptr;
  failure.guard([&] {
    open_ = &drain_.add(commits_, {directory_.path(), begun.id, begun.writer, rank_, place_.file},
                        stage);
  });
  if (stage != nullptr) drain_.start();
  return begun.id;
}

void Committer::keep_step(uint64_t log_size) {
  ++kept_steps_;
  last_kept_ = open_id_->step;
  place_.base += log_size;
}

Failure Committer::release_if_full(const Communicator& communicator) {
  return kept_steps_ < options_.steps_per_commit ? Failure() : release(communicator);
}

// If any rank has no thread, or its stage has failed, all finish the commit now.
Failure Committer::release(const Communicator& communicator) {
  const bool goes_by_itself = drain_.seal(*std::exchange(open_, nullptr), true) && drain_.start();
  open_id_.reset();
  kept_steps_ = 0;
  return communicator.least(goes_by_itself ? 1 : 0) == 1 ? Failure() : settle(communicator);
}

Failure Committer::settle(const Communicator& communicator) {
  if (std::exchange(is_settled_, true)) return {};
  drain_.stop();
  const bool is_empty = open_id_ && kept_steps_ == 0;
  if (kept_steps_ > 0) drain_.seal(*open_, false);
  drain_.finish_logs();
  // Nobody writes to the dataset once this is known.
  const bool has_failed = drain_.failed_number() <= commits_ - (is_empty ? 1 : 0);
  const int64_t end = communicator.least(has_failed ? drain_.failed_number() : Drain::kNone);
  if (dataset_) drain_.publish_before(end);
  const bool is_cause = drain_.failed_number() <= std::min(end, commits_ - (is_empty ? 1 : 0));
  Failure failure = is_cause ? drain_.failure() : Failure();

  int64_t lost = 0;
  if (dataset_) {
    if (!drain_.left().empty()) lost = drain_.left().front().first.step;
    for (const PendingCommit& pending : drain_.left()) dataset_->discard(pending.first);
    if (is_empty && open_ == nullptr) dataset_->discard(*open_id_);
    dataset_->rewind();
  }
  // A journal whose mark has failed is needed until rank 0 has published.
  const bool is_agreed = communicator.agree(failure);
  drain_.clear();
  open_ = nullptr;
  open_id_.reset();
  kept_steps_ = 0;
  if (is_agreed) return {};
  communicator.broadcast(lost);
  return explain(failure, lost, last_kept_, communicator);
}

Failure Committer::explain(Failure failure, int64_t step, int64_t last_step,
                           const Communicator& communicator) const {
  if (failure.status == RIFFLE_NOT_FOUND) {
    // A job that takes the dataset over removes the directory that we were writing to.
    Failure displaced;
    if (dataset_) displaced.guard([&] { dataset_->check_ownership(); });
    if (!communicator.agree(displaced)) failure = displaced;
  }
  Failure explained;
  explained.guard([&] {
    fail(failure.status, "step ", step, " failed on rank ", failure.rank,
         step == last_step
             ? ""
             : concat(", and is lost with those ended after it, up to step ", last_step),
         ": ", failure.message.data());
  });
  return explained;
}

}  // namespace riffle
