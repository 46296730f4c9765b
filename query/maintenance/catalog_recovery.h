// Makes a lost, damaged or outdated catalog anew from the steps' manifests.
#pragma once

#include "formats/dataset/dataset_directory.h"

namespace riffle {

struct RecoveredCatalog {
  std::optional<Catalog> catalog;     // absent if no manifest can be read
  std::vector<std::string> left_out;  // a line for each directory that it does not list
};

// What the manifests say the catalog was. Changes nothing. A step is listed if its manifest is
// sound.
RecoveredCatalog recover_catalog(const DatasetDirectory& directory);

// Puts that catalog in place. An intact one is only given the whole steps that it lacks, since it
// alone knows which were dropped. The result always has a catalog.
RecoveredCatalog rebuild_catalog(FileSystem& files, const std::string& path);

}  // namespace riffle
