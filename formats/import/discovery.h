// Decides which of the files behind the user's paths are the input, and accounts for the others.
#pragma once

#include <string>
#include <vector>

#include "formats/import/common/input_file.h"

namespace riffle::importing {

// Collective, inside Team::agree(). Gives at least one file, and all have the same format.
std::vector<InputFile> discover(const InputOptions& options, const Team& team,
                                std::vector<std::string>& notes);

}  // namespace riffle::importing
