// The files behind the paths that the user gave.
#pragma once

#include <string>
#include <vector>

#include "formats/import/discovery.h"

namespace riffle::importing {

// Their formats are still unknown. A directory in a format that is not read comes with an
// objection.
std::vector<InputFile> list_files(const std::vector<std::string>& paths);

// The directories up to two levels below `paths`, the nearest first, other than those of a format
// that is not read. It is for advice, so it gives no more than `most`, and ignores failures.
std::vector<std::string> list_subdirectories(const std::vector<std::string>& paths, size_t most);

}  // namespace riffle::importing
