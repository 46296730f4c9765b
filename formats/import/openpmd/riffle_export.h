// A series that `riffle` exported, read back with its fields' own names, types, units and bits.
#pragma once

#include <memory>

#include "formats/import/tree/tree_particles.h"

namespace riffle::importing {

// Where another tool added, removed or rescaled a record of such an export, or else "".
std::string find_edit_of_export(const TreeNode& iteration, const TreeNode& species);

// Null if the species is not such an export's.
std::unique_ptr<TreeParticles> open_riffle_export(const TreeNode& iteration,
                                                  const TreeNode& species);

// Makes the exported dataset's key, id and weight the defaults, which come among the attributes.
void adopt_exported_choices(Contents& contents);

}  // namespace riffle::importing
