// What one replacement of the catalog adds to it: a step, or a bundle.
#pragma once

#include "formats/dataset/manifest_file.h"

namespace riffle {

struct Commit {
  StepId home;
  std::vector<CatalogEntry> entries = {};  // ascending
  uint64_t sequence = 0;                   // of the last
  Succession succession = {};
  Values attributes = {};          // the dataset's
  uint64_t attribute_changes = 0;  // how often those had been set
  // Those of the entries; once it is sealed, the whole file.
  Buffer manifests = {};

  void seal() { manifests = ManifestFile::seal_file(home, std::move(manifests)); }
};

}  // namespace riffle
