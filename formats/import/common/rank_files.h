// A step that is stored as one file for each rank of the job that wrote it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/import/common/input.h"
#include "formats/import/common/share.h"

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

// Leaves the wanted steps that have a sound file from every rank, with their files in rank order.
// The other wanted steps become losses in `contents`. Fails if the files are of several runs.
void keep_whole_steps(RankSteps& steps, const StepRange& wanted, Contents& contents);

// The same for files that do not tell how many ranks there were. A step with another number of
// files than its neighbour, which need not be wanted, gets a note.
void keep_steps_without_gaps(RankSteps& steps, const StepRange& wanted, Contents& contents);

struct FileCount {
  int64_t step;
  size_t files;
};

// Where files do not tell how many ranks there were, only the steps around show how many to expect.
// Gives a note if they suggest another number, and otherwise "".
std::string compare_with_neighbours(FileCount own, std::optional<FileCount> before,
                                    std::optional<FileCount> after);

uint64_t count_records(const std::vector<RankFile>& files);

// Calls read(file, records) for each file that holds some of the share.
template <typename Read>
void for_each_part(const std::vector<RankFile>& files, Share share, const Read& read) {
  const Interval mine = share.of(count_records(files));
  uint64_t first = 0;
  for (const RankFile& file : files) {
    const Interval part = mine.within(first, file.records);
    if (!part.empty()) read(file, part);
    first += file.records;
  }
}

}  // namespace riffle::importing
