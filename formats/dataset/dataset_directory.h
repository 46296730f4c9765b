// The files of a dataset:
//
//   catalog
//   step-STEP.ATTEMPT/manifest
//   step-STEP.ATTEMPT/log-FILE
//   step-STEP.ATTEMPT/bounds        see bounds_file.h
//   step-STEP.ATTEMPT/spill-RANK    while the step is written
//   step-STEP.ATTEMPT/abandoned     see unlisted_steps.h
//   step-STEP.ATTEMPT/done-RANK     until an asynchronous commit is over: that rank's log is
//   durable step-STEP.ATTEMPT/pending       a manifest that waits for those, after its job has died
//   steps-ATTEMPT/...               the same for a bundle
//   pages/page-ID                   of a long catalog
//   pages/editor-ID, staging-ID, trash-ID            while the catalog is replaced; see
//   catalog_editor.h
#pragma once

#include <optional>
#include <string>

#include "formats/dataset/manifest_file.h"
#include "formats/io/file_system.h"

namespace riffle {

// What a dataset's directory holds, judged by name.
struct DirectoryListing {
  bool has_catalog = false;
  std::vector<StepId> steps;         // the homes of steps, committed or not
  std::vector<std::string> staging;  // names, of trash too
  std::vector<std::string> foreign;  // names of what is not Riffle's
};

struct PagesListing {
  std::vector<uint64_t> pages;
  std::vector<uint64_t> editors;
};

class DatasetDirectory {
 public:
  DatasetDirectory(FileSystem& files, std::string path) : files_(&files), path_(std::move(path)) {}

  FileSystem& files() const { return *files_; }
  const std::string& path() const { return path_; }
  std::string catalog_path() const;
  std::string step_path(const StepId& id) const;
  std::string manifest_path(const StepId& id) const;
  std::string bounds_path(const StepId& id) const;
  std::string log_path(const StepId& id, uint32_t file) const;
  LogAddress log_address(const StepId& id, uint32_t log, LogPlace place) const {
    return {id, log, place, log_path(id, place.file)};
  }
  std::string spill_path(const StepId& id, uint32_t rank) const;
  std::string abandoned_path(const StepId& id) const;
  std::string mark_path(const StepId& id, uint32_t rank) const;
  std::string pending_path(const StepId& id) const;
  std::string pages_path() const;
  std::string page_path(uint64_t id) const;
  std::string editor_path(uint64_t id) const;
  std::string staging_path(uint64_t id) const;
  std::string trash_path(uint64_t id) const;

  DirectoryListing list() const;
  PagesListing list_pages() const;
  // Whether every rank but the first has marked its log as durable.
  bool has_marks(const StepId& id, size_t ranks) const;
  // Makes the names in the dataset's directory durable.
  void sync() const { files_->sync_directory(path_); }
  // And those in a step's. A mark or a manifest vouches for logs, so this must come before it:
  // its own name could otherwise survive a power loss that theirs do not.
  void sync_step(const StepId& id) const { files_->sync_directory(step_path(id)); }

  // Fails with RIFFLE_NOT_FOUND where there is no dataset, and with RIFFLE_DAMAGED where there is
  // one whose catalog is lost.
  Catalog read_catalog() const;
  // The same without its pages, at a cost that does not grow with the dataset.
  Catalog read_catalog_head() const;
  // Reads the pages from number `first` on into its steps.
  void read_pages(Catalog& catalog, size_t first) const;
  // Whether the catalog is exactly this file.
  bool has_catalog(Bytes file) const;
  // Fails with RIFFLE_DAMAGED if it is missing, or not the one that the catalog lists.
  Manifest read_manifest(const Catalog& catalog, const CatalogEntry& entry) const;
  Manifest manifest_in(const ManifestFile& file, const Catalog& catalog,
                       const CatalogEntry& entry) const;
  // The same without a catalog to vouch for it.
  LoadedManifest load_manifest(const StepId& id) const;
  ManifestFile read_manifest_file(const StepId& id) const;
  // Those of all steps in a directory.
  void for_each_manifest(const StepId& home, FunctionRef<void(const LoadedManifest&)> visit) const;

  // Removes the files of a step or its bundle, and its directory unless someone put others there.
  // If the directory is a symbolic link, only the link goes.
  void remove_step(const StepId& id) const;
  // The same after a commit or a failure, where what cannot be removed is left for the next writer.
  void clear_step(const StepId& id) const noexcept {
    ignore_failure([&] { remove_step(id); });
  }
  // Removes only the logs and spills.
  void remove_logs(const StepId& id) const;
  void remove_marks(const StepId& id) const;

 private:
  Catalog read_head(Buffer& file) const;

  FileSystem* files_;
  std::string path_;
};

// Fails with RIFFLE_DAMAGED if it is too large to be a catalog or a manifest.
Buffer read_sealed_file(FileSystem& files, const std::string& path);

// For attempts, writers and staging files.
uint64_t random_id();

}  // namespace riffle
