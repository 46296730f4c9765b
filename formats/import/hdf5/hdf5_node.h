// An HDF5 file as a tree.
#pragma once

#include <string>

#include "formats/import/tree/tree_node.h"

namespace riffle::importing {

// The root group. The file is not locked. Only in a build with HDF5.
TreeNode open_hdf5(const std::string& file);

}  // namespace riffle::importing
