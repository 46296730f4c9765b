// Asks a step's ID index where some IDs may be.
#pragma once

#include "query/step/step_reader.h"

namespace riffle {

// Every block of records that holds one of the IDs, which are as id_at gives them, and a few that
// do not; ascending and distinct. Each block of the index is read at most once. It gives nothing if
// it skipped damage.
std::optional<std::vector<Target>> probe_ids(StepReader& step, std::span<const uint64_t> ids);

}  // namespace riffle
