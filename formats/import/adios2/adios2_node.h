// BP4 and BP5 directories as trees. Only in a build with ADIOS2.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "formats/import/tree/tree_node.h"

namespace riffle::importing {

class Adios2Tree;

// It keeps the latest directory open, because the metadata of one that holds a whole series is
// read from its start. So frames are cheap in ascending order.
class Adios2Opener {
 public:
  // The root of one frame, or of all frames laid over each other. There is none beyond the last
  // frame, and it fails if there is no first.
  std::optional<TreeNode> open(const std::string& path, std::optional<uint64_t> frame);

 private:
  std::shared_ptr<Adios2Tree> latest_;
};

}  // namespace riffle::importing
