// Which frames of which LAMMPS files make up each step.
//
// Files that start at the same step are the ranks of one dump (LAMMPS's "%"), and a step is whole
// only if all of them have it. Files that start at different steps follow one another (LAMMPS's
// "*", or restarts).
#pragma once

#include <vector>

#include "formats/import/lammps/lammps_runs.h"

namespace riffle::importing {

// Gives the wanted steps that are whole, and adds the notes and losses to `contents`.
LammpsSteps assemble_steps(const std::vector<LammpsDump>& dumps, const InputOptions& options,
                           Contents& contents);

}  // namespace riffle::importing
