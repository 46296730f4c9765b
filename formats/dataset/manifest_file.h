// The file `manifest` in a step's directory. In a bundle it holds the manifests of all its steps.
#pragma once

#include "formats/dataset/catalog.h"

namespace riffle {

struct LoadedManifest {
  Manifest manifest;
  CatalogEntry entry;  // as a catalog would list it
};

// Failures are RIFFLE_DAMAGED or RIFFLE_NEWER_FORMAT, and do not name the file.
class ManifestFile {
 public:
  ManifestFile(const StepId& home, Buffer bytes);

  // Adds an encoded manifest to `body`, of which seal_file makes the file. Steps ascend.
  static void add(const StepId& id, Buffer manifest, Buffer& body);
  static Buffer seal_file(const StepId& home, Buffer body);

  Bytes bytes() const { return bytes_; }
  LoadedManifest load(int64_t step) const;
  // In order, each with the dataset's attributes as they were then.
  void for_each(FunctionRef<void(const LoadedManifest&)> visit) const;

 private:
  struct Place {
    int64_t step;
    Extent extent;
  };

  StepId home_;
  Buffer bytes_;
  std::vector<Place> places_;
};

}  // namespace riffle
