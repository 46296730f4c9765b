// Finishes what killed jobs have left on one node's stage.
//
// Each node copies its ranks' logs and marks them; rank 0's also puts the manifests beside them.
// Each then commits whatever is whole, so the nodes need no order and the last to finish commits
// the rest.
#pragma once

#include "formats/io/file_system.h"

namespace riffle {

struct DrainReport {
  uint64_t steps = 0;  // committed
  uint64_t bytes = 0;  // of journals that were copied
  std::vector<std::string> notes;
  std::vector<std::string> problems;
  riffle_status status = RIFFLE_OK;  // of the first problem
};

// Only this user's journals. Those that another try might finish stay.
DrainReport drain_stage(FileSystem& files, const std::string& stage);

}  // namespace riffle
