// Which groups of which files make each step, when files are unreadable or overlap.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "formats/import/tree/tree_particles.h"

namespace riffle::importing {

// What one file holds of one step.
struct TreePart {
  std::optional<int64_t> number;  // unknown only if the file cannot be read
  std::string file;
  std::string group = {};              // of the step
  std::string damage = {};             // why it cannot be read, if so
  std::optional<uint64_t> frame = {};  // which of the file's trees, if it is a sequence of them

  int64_t series_start = 0;  // the first step of its series
  std::vector<std::string> species = {};
  std::string edit = {};  // see TreeInput::find_edit
  TreeOutline outline = {};

  auto members() {
    return std::tie(number, file, group, damage, frame, series_start, species, edit, outline);
  }
  std::string where() const { return group.empty() ? file : file + ":" + group; }
};

using TreeSteps = std::map<int64_t, std::vector<TreePart>>;

// Sorts the parts of each file into steps, and sets their series_start. A series is a file with
// several steps, or the files whose paths differ only in the step's number. An unreadable file
// whose name does not tell its step goes to `unplaced`, as its damage.
TreeSteps sort_into_steps(std::vector<std::vector<TreePart>> files,
                          std::vector<std::string>& unplaced);

// Chooses among the parts of each step: all with `join`, and otherwise the readable one whose
// series starts last, which is the latest restart. A step that is lost keeps one damaged part.
void settle_overlaps(TreeSteps& steps, bool join, std::vector<std::string>& notes);

// "step 4" or "steps 4, 8, 12".
std::string describe_steps(const std::vector<int64_t>& numbers);

}  // namespace riffle::importing
