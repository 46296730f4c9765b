// The files of a dataset:
//
//   catalog
//   step-STEP.ATTEMPT/manifest
//   step-STEP.ATTEMPT/log-FILE
//   step-STEP.ATTEMPT/bounds        see bounds_file.h
//   step-STEP.ATTEMPT/spill-RANK    while the step is written
//   step-STEP.ATTEMPT/abandoned     see unlisted_steps.h
//   staging-ID, trash-ID            while the catalog is replaced; see catalog_editor.h
#pragma once

#include <optional>
#include <string>

#include "formats/dataset/catalog.h"
#include "formats/io/file_system.h"

namespace riffle {

// What a dataset's directory holds, judged by name.
struct DirectoryListing {
  bool has_catalog = false;
  std::vector<StepId> steps;         // committed or not
  std::vector<std::string> staging;  // names, of trash too
  std::vector<std::string> foreign;  // names of what is not Riffle's
};

struct LoadedManifest {
  Manifest manifest;
  CatalogEntry entry;  // as a catalog would list it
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
  std::string staging_path(uint64_t id) const;
  std::string trash_path(uint64_t id) const;

  DirectoryListing list() const;
  // Makes the names in the dataset's directory durable.
  void sync() const { files_->sync_directory(path_); }

  // Fails with RIFFLE_NOT_FOUND where there is no dataset, and with RIFFLE_DAMAGED where there is
  // one whose catalog is lost.
  Catalog read_catalog() const;
  // Whether the catalog is exactly this file.
  bool has_catalog(Bytes file) const;
  // Fails with RIFFLE_DAMAGED if it is missing, or not the one that the catalog lists.
  Manifest read_manifest(const Catalog& catalog, const CatalogEntry& entry) const;
  // The same without a catalog to vouch for it.
  LoadedManifest load_manifest(const StepId& id) const;

  // Removes a step's own files, and its directory unless someone put others there. If the directory
  // is a symbolic link, only the link goes.
  void remove_step(const StepId& id) const;
  // The same after a commit or a failure, where what cannot be removed is left for the next writer.
  void clear_step(const StepId& id) const noexcept {
    ignore_failure([&] { remove_step(id); });
  }
  // Removes only the logs and spills.
  void remove_logs(const StepId& id) const;

 private:
  FileSystem* files_;
  std::string path_;
};

// For attempts, writers and staging files.
uint64_t random_id();

}  // namespace riffle
