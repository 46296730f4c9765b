// Many steps in a catalog, at little cost.
#pragma once

#include "formats/dataset/dataset_writer.h"

namespace riffle {

// The steps from `first` up to `end`, without records.
inline void commit_empty_bundle(DatasetWriter& writer, int64_t first, int64_t end) {
  StepId id;
  writer.begin(first, true, id);
  Commit commit{id.home()};
  for (; id.step < end; ++id.step) {
    Manifest manifest;
    manifest.id = id;
    manifest.logs.resize(1);
    writer.add(manifest, commit);
  }
  commit.seal();
  writer.publish(commit);
}

}  // namespace riffle
