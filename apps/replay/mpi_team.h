// The ranks of MPI_COMM_WORLD, as the team that reads an input.
#pragma once

#include "formats/import/common/team.h"

namespace riffle::replay {

importing::Team world_team();

}  // namespace riffle::replay
