// The part of writing a dataset that one process does: taking it over, and committing steps whose
// logs are already durable.
//
// The catalog names the job that opened the dataset last, and only that job can commit. Files are
// removed only when no durable catalog lists them and no later commit can, except that overwriting
// on a full disk must remove the steps first.
//
// One thread at a time may publish while another begins steps and adds them to later commits.
#pragma once

#include <optional>

#include "formats/dataset/commit.h"
#include "formats/dataset/unlisted_steps.h"

namespace riffle {

enum class IfExists { error, append, overwrite };

class DatasetWriter {
 public:
  // Creates the dataset or takes it over, and clears the debris of dead attempts.
  DatasetWriter(const DatasetDirectory& directory, KeyedSchema schema, IfExists if_exists,
                std::optional<int64_t> resume_after);

  // Stands in for a job that has died, without taking the dataset from it.
  DatasetWriter(const DatasetDirectory& directory, uint64_t writer);

  uint64_t writer() const { return writer_; }

  // Stored with the next commit, or by close.
  Values& attributes() {
    ++attribute_changes_;
    return attributes_;
  }

  // Makes the directory for the logs of a step, or of a bundle that begins with it. A failure may
  // leave that, so `id` is set first.
  void begin(int64_t step, bool is_bundled, StepId& id) const;
  // Fills in the manifest's copy of the catalog, and adds it. Commits are published in the order in
  // which they are filled. One that is staged can be published by a stand-in.
  void add(Manifest& manifest, Commit& commit, bool is_staged = false);
  // Commits steps whose logs are durable. `commit` is sealed.
  void publish(const Commit& commit);
  // The same for a stand-in, once the manifests are in place. It returns false if it is not their
  // turn, or no longer.
  bool publish_if_next(const Commit& commit);
  // Removes the files of steps that will not be published, unless the catalog lists them.
  void discard(const StepId& first) const noexcept;
  // After a failure, when all that was not published has been discarded.
  void rewind();

  // ---- The same, for one step at a time ----

  StepId begin_step(int64_t step);
  void commit(Manifest& manifest);
  void discard() noexcept;

  void close();

  // Fails with RIFFLE_DISPLACED if another job has taken the dataset over.
  void check_ownership() const { own(directory_.read_catalog_head()); }

 private:
  Catalog opening_catalog(IfExists if_exists, const DirectoryListing& listing) const;
  // Fails if another job has taken over.
  Catalog own(Catalog catalog) const;
  Catalog catalog_with(const Commit& commit) const;
  void enter(const Commit& commit, FunctionRef<Catalog()> prepare);

  DatasetDirectory directory_;
  KeyedSchema schema_;
  uint64_t writer_ = random_id();
  std::vector<StrayStep>
      strays_;  // these too are replaced by writing their steps again or resuming

  // Of whoever adds.
  uint64_t sequence_ = 0;
  Succession next_;
  Values attributes_;
  uint64_t attribute_changes_ = 0;
  uint64_t added_changes_ = 0;  // those that the latest manifest has
  std::optional<StepId> uncommitted_;

  // Of whoever publishes.
  Succession published_;
  uint64_t published_changes_ = 0;
  bool removed_steps_ = false;  // since the catalog was last replaced
};

}  // namespace riffle
