// A Riffle dataset behind the same interface as the files that riffle-replay reads. Its records
// come through the public C API, and a rank's share of a step is a range of the dataset's key.
#pragma once

#include <memory>

#include "formats/import/common/input.h"

namespace riffle::replay {

// Collective: either every rank gets the dataset at the first of the paths, with the same steps, or
// every rank throws the same Error. A step that is replaced or dropped later reads as damaged.
std::unique_ptr<importing::Input> open_dataset(const importing::InputOptions& options,
                                               const importing::Team& team);

}  // namespace riffle::replay
