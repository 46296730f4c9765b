// Checks every byte of every file that a dataset's catalog lists.
#pragma once

#include "formats/io/file_system.h"
#include "query/maintenance/progress.h"

namespace riffle {

struct VerifyReport {
  uint64_t steps = 0;
  uint64_t records = 0;
  uint64_t bytes = 0;
  std::vector<std::string> problems;
  std::vector<std::string> notes;  // whole steps that are unlisted, though the catalog may be right
};

constexpr size_t kVerifyMemory = 96 * kMiB;

// Damage is no failure here: it goes in the report. Progress is in records. With less `memory`, a
// large step's ID index is read more often.
VerifyReport verify_dataset(FileSystem& files, const std::string& path, std::string_view steps,
                            Progress progress = {}, size_t memory = kVerifyMemory);

}  // namespace riffle
