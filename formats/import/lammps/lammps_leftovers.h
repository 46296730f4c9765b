// A restart on fewer ranks overwrites only the lower ranks' files of each step that it writes
// again. The higher ranks' files are left over, and repeat atoms that the lower ones now hold.
#pragma once

#include <string>
#include <vector>

#include "formats/base/step_range.h"
#include "formats/import/lammps/lammps_runs.h"

namespace riffle::importing {

// Takes such files out of `snapshots`, which are in the order they were written, with a note.
void drop_leftover_ranks(std::vector<Snapshot>& snapshots, const StepRange& wanted,
                         std::vector<std::string>& notes);

}  // namespace riffle::importing
