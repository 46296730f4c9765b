// Whether the paths that the user gave name a Riffle dataset, and one that is safe to copy.
#pragma once

#include <string>
#include <vector>

#include "formats/import/common/team.h"

namespace riffle::replay {

// Collective. Whether the inputs are one dataset, even a damaged one. Fails if they are a part of a
// dataset, or a dataset and something else, or if writing `output` would change that dataset.
bool is_dataset_input(const std::vector<std::string>& inputs, const std::string& output,
                      const importing::Team& team);

}  // namespace riffle::replay
