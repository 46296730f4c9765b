// The part of writing a dataset that one process does: taking it over, and committing steps whose
// logs are already durable.
//
// The catalog names the job that opened the dataset last, and only that job can commit. Files are
// removed only when no durable catalog lists them and no later commit can, except that overwriting
// on a full disk must remove the steps first.
#pragma once

#include <optional>

#include "formats/dataset/dataset_directory.h"

namespace riffle {

enum class IfExists { error, append, overwrite };

class DatasetWriter {
 public:
  // Creates the dataset or takes it over, and clears the debris of dead attempts.
  DatasetWriter(const DatasetDirectory& directory, KeyedSchema schema, IfExists if_exists,
                std::optional<int64_t> resume_after);

  // Stored with the next commit, or by close.
  Values& attributes() {
    attributes_changed_ = true;
    return attributes_;
  }

  // Makes the directory for a step's logs.
  StepId begin_step(int64_t step);
  // Fills in the manifest's copy of the catalog, and commits the step begun last.
  void commit(Manifest& manifest);
  // Removes the files of the step begun last, unless the catalog lists it.
  void discard() noexcept;

  void close();

  // Fails with RIFFLE_DISPLACED if another job has taken the dataset over.
  void check_ownership() const { current_catalog(); }

 private:
  Catalog opening_catalog(IfExists if_exists, const DirectoryListing& listing) const;
  // The catalog on disk, with our attributes. Fails if another job has taken over.
  Catalog current_catalog() const;
  Catalog catalog_with(const CatalogEntry& entry) const;

  DatasetDirectory directory_;
  KeyedSchema schema_;
  uint64_t writer_ = random_id();
  uint64_t sequence_ = 0;
  std::optional<int64_t> resume_after_;
  std::vector<StepId> strays_;  // these too are replaced by writing their step again or resuming
  Values attributes_;
  bool attributes_changed_ = false;
  bool removed_steps_ = false;  // since the catalog was last replaced
  std::optional<StepId> uncommitted_;
};

}  // namespace riffle
