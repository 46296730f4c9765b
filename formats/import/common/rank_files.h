// A step that is stored as one file for each rank of the job that wrote it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/import/common/input.h"

namespace riffle::importing {

struct RankFile {
  std::string path;
  uint64_t rank = 0;
  uint64_t records = 0;
  size_t index = 0;         // in the reader's own list of files
  std::string damage = {};  // why it cannot be read
  uint64_t ranks = 0;       // of the job, if the file tells
};

using RankSteps = std::map<int64_t, std::vector<RankFile>>;

// Keeps the wanted steps that have a sound file from every rank, with their files in rank order.
// The other wanted steps become losses in `contents`. Fails if the files are of several jobs.
void keep_whole_steps(RankSteps& steps, const StepRange& wanted, Contents& contents);

// The same for files that do not tell how many ranks there were. A step with another number of
// files than its neighbour, which need not be wanted, gets a note.
void keep_steps_without_gaps(RankSteps& steps, const StepRange& wanted, Contents& contents);

struct FileCount {
  int64_t step;
  size_t files;
};

// Gives a note if the neighbouring steps suggest that this one should have another number of files,
// and otherwise "".
std::string compare_with_neighbours(FileCount own, std::optional<FileCount> before,
                                    std::optional<FileCount> after);

uint64_t count_records(const std::vector<RankFile>& files);

}  // namespace riffle::importing
