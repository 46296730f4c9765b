// A series that `riffle` exported, read back with its fields' own names, types, units and bits.
#pragma once

#include <memory>

#include "formats/import/tree/tree_particles.h"

namespace riffle::importing {

// Null if the species is not such an export's, or if the options ask for an energy from the mass.
std::unique_ptr<TreeParticles> open_riffle_export(const TreeNode& iteration,
                                                  const TreeNode& species,
                                                  const InputOptions& options);

// Makes the exported dataset's key, id and weight the defaults, which come among the attributes.
void adopt_exported_choices(Contents& contents);

}  // namespace riffle::importing
