// The step directories that a catalog does not list, and which of them may be removed.
//
// A catalog can be older than the steps beside it, as in a copy that was brought up to date without
// it. So a step is debris only if it is unfinished, or known to have been replaced or dropped.
#pragma once

#include "formats/dataset/dataset_directory.h"

namespace riffle {

// A whole step or bundle that the catalog neither lists nor has given up.
struct StrayStep {
  StepId id;  // its home
  uint64_t writer = 0;
  uint64_t sequence = 0;            // the last
  std::vector<int64_t> steps = {};  // ascending
};

// A directory whose manifest cannot be read, for want of permission say, is in none of these.
struct UnlistedSteps {
  std::vector<StepId> obsolete;
  // These have no sound manifest. A job that is alive may still be writing one.
  std::vector<StepId> unfinished;
  std::vector<StrayStep> strays;  // ascending
};

// `present` are the step directories, as listed before the catalog was read.
UnlistedSteps find_unlisted_steps(const DatasetDirectory& directory,
                                  std::span<const StepId> present, const Catalog& catalog);

// Takes the steps that are gone off the obsolete list, so that a copy which is restored later is
// not deleted. Their removal must be durable.
void forget_removed_steps(const DatasetDirectory& directory, Catalog& catalog);
// The same for the catalog on disk, when no further commit will do it.
void prune_catalog(const DatasetDirectory& directory) noexcept;

// Frees what debris it can, for a job that does not own the dataset because the disk is too full
// for a new catalog. The present catalog must be durable.
//
// An unfinished step is first marked as abandoned, and loses its logs only if it is then still
// unfinished. A writer looks for the mark after it has written the manifest. So either the logs
// stay or the step does not commit. Where even the mark has no room, the directory is renamed.
void free_debris(const DatasetDirectory& directory) noexcept;

}  // namespace riffle
