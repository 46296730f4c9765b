// Finds, recognises and opens the particle files behind the user's paths.
#pragma once

#include "formats/import/common/input.h"

namespace riffle::importing {

// Collective: either every rank gets the input, or every rank throws the same Error.
std::unique_ptr<Input> open_input(const InputOptions& options, const Team& team = {});

}  // namespace riffle::importing
