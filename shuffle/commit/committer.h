// Gets steps whose rounds are over into the dataset: it bundles them, hands them to the drain, and
// has the ranks agree on what became of them.
//
// What takes a communicator is collective, and throws only for a failure of MPI.
#pragma once

#include "shuffle/commit/drain.h"
#include "shuffle/network/communicator.h"
#include "shuffle/step/writer_options.h"

namespace riffle {

// What ranks tell each other of their commits in a roll call; any of these bits.
enum CommitNews : uint32_t { kHasFailed = 1, kBundleIsFull = 2, kIsBacklogged = 4 };

class Committer {
 public:
  // The references outlive it. `node` has the ranks of this rank's node.
  Committer(const DatasetDirectory& directory, const WriterOptions& options, uint32_t rank,
            uint32_t ranks, std::span<const uint32_t> node, LogPlace place);

  // Set on rank 0.
  std::optional<DatasetWriter>& dataset() { return dataset_; }
  uint32_t news() const;

  // Finishes what cannot wait until after this step, given all ranks' news.
  Failure make_way_for(int64_t step, uint32_t news, const Communicator& communicator);
  // A failure is left in `failure`, and is not yet agreed.
  StepId begin_step(int64_t step, const Communicator& communicator, Failure& failure);
  // For the step that has begun: where it writes its log and its bounds.
  DeferredFiles& files() { return open_->files; }
  LogPlace place() const { return place_; }
  // On rank 0.
  void add_manifest(Manifest& manifest) {
    dataset_->add(manifest, open_->commit, stage_.has_value());
  }
  // Once all ranks know that the step is whole.
  void keep_step(uint64_t log_size);
  // Lets a commit that has all its steps go on by itself.
  Failure release_if_full(const Communicator& communicator);

  // Commits all steps that were kept, and removes any other. After a failure the step that it names
  // is discarded, with all later ones.
  Failure settle(const Communicator& communicator);
  // Says which step and rank an agreed failure is of.
  Failure explain(Failure failure, int64_t step, int64_t last_step,
                  const Communicator& communicator) const;

 private:
  Failure release(const Communicator& communicator);

  const DatasetDirectory& directory_;
  const WriterOptions& options_;
  uint32_t rank_;
  uint32_t ranks_;
  std::optional<DatasetWriter> dataset_;
  std::optional<Stage> stage_;

  // All ranks have the same.
  int64_t commits_ = 0;
  bool is_settled_ = true;
  std::optional<StepId> open_id_;  // with the latest step to begin
  size_t kept_steps_ = 0;          // of the open commit
  int64_t last_kept_ = 0;

  LogPlace place_;
  PendingCommit* open_ = nullptr;
  // Last, so that its thread ends first.
  Drain drain_;
};

}  // namespace riffle
