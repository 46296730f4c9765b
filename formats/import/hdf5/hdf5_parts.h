// Which groups of which HDF5 files make each step, when files are unreadable or overlap.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "formats/import/hdf5/hdf5_particles.h"

namespace riffle::importing {

// What one file holds of one step.
struct Hdf5Part {
  std::optional<int64_t> number;  // unknown only if the file cannot be read
  std::string file;
  std::string group = {};   // of the step
  std::string damage = {};  // why it cannot be read, if so

  int64_t series_start = 0;  // the first step of its series
  std::vector<std::string> species = {};
  Hdf5Outline outline = {};

  auto members() { return std::tie(number, file, group, damage, series_start, species, outline); }
  std::string where() const { return group.empty() ? file : file + ":" + group; }
};

using Hdf5Steps = std::map<int64_t, std::vector<Hdf5Part>>;

// Sorts the parts of each file into steps, and sets their series_start. A series is a file with
// several steps, or the files whose paths differ only in the step's number. An unreadable file
// whose name does not tell its step goes to `unplaced`, as its damage.
Hdf5Steps sort_into_steps(std::vector<std::vector<Hdf5Part>> files,
                          std::vector<std::string>& unplaced);

// Chooses among the parts of each step: all with `join`, and otherwise the readable one whose
// series starts last, which is the latest restart. A step that is lost keeps one damaged part.
void settle_overlaps(Hdf5Steps& steps, bool join, std::vector<std::string>& notes);

// "step 4" or "steps 4, 8, 12".
std::string describe_steps(const std::vector<int64_t>& numbers);

}  // namespace riffle::importing
