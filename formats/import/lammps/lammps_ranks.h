// Lines up the frames in the files of a LAMMPS dump's ranks. After a killed job, the files differ
// in how much of its last steps they have, and frames of different runs must not be joined.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/import/lammps/lammps_runs.h"

namespace riffle::importing {

// Appends the snapshots in the order in which they were written. `files` are in rank order, and one
// that starts after `first_step` is expected only from its own first step on.
void line_up_ranks(const std::vector<const LammpsDump*>& files, int64_t first_step,
                   std::vector<Snapshot>& snapshots, std::vector<std::string>& notes);

}  // namespace riffle::importing
