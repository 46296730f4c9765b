// The writer's options that come from the input, where the user has not given them.
#pragma once

#include <string>
#include <vector>

#include "apps/replay/stored_fields.h"

namespace riffle::replay {

// Completes `options` for a dataset of the fields `stored`. Returns notes on what the copy of a
// dataset cannot keep.
std::vector<std::string> add_defaults(WriterOptions& options, const importing::Contents& contents,
                                      const importing::InputSchema& stored);

}  // namespace riffle::replay
