// Gathers the bounds of every rank's log, and writes them to the step's bounds file.
#pragma once

#include "formats/dataset/bounds_file.h"
#include "shuffle/network/communicator.h"

namespace riffle {

class LogBounds {
 public:
  // Local, and may throw. The references outlive it.
  LogBounds(const Communicator& communicator, const KeyedSchema& schema);

  // Collective. `own` has a zone for each field. Returns whether the step gets a file, and leaves a
  // failure to write it in the root's `failure`.
  bool write(std::span<const Zone> own, const DatasetDirectory& directory, FileSystem& files,
             const StepId& step, Failure& failure);

 private:
  const Communicator& communicator_;
  const KeyedSchema& schema_;
  std::vector<Zone> gathered_;  // on the root
};

}  // namespace riffle
