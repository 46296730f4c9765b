// Removes steps from a dataset, beside any job that is writing to it.
#pragma once

#include "formats/io/file_system.h"

namespace riffle {

struct DropReport {
  std::vector<int64_t> steps;
  uint64_t bytes = 0;
};

DropReport drop_steps(FileSystem& files, const std::string& path, std::string_view steps);

}  // namespace riffle
