// The files behind the paths that the user gave.
#pragma once

#include <string>
#include <vector>

#include "formats/import/common/input_file.h"

namespace riffle::importing {

// Their formats are still unknown. A directory in a format that is not read comes with an
// objection.
std::vector<InputFile> list_files(const std::vector<std::string>& paths);

// Up to `most` directories, one or two levels below `paths`, the nearest first. Directories that
// are themselves a format are left out. The list is only advice, so failures are ignored.
std::vector<std::string> list_subdirectories(const std::vector<std::string>& paths, size_t most);

}  // namespace riffle::importing
