// The files behind the paths that the user gave.
#pragma once

#include <string>
#include <vector>

#include "formats/foreign/discovery.h"

namespace riffle::foreign {

// Their formats are still unknown. A directory in a format that is not read comes with an
// objection.
std::vector<InputFile> list_files(const std::vector<std::string>& paths);

}  // namespace riffle::foreign
