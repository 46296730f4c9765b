// The outline of a LAMMPS text dump: where each "ITEM:" line is, and how many rows follow it.
//
// An outline needs no context, so ranks make it piece by piece and join the pieces.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "formats/import/common/input_file.h"
#include "formats/import/common/share.h"

namespace riffle::importing {

bool is_lammps_dump(const std::string& path);

struct LammpsItem {
  static constexpr size_t kRowsKept = 3;

  std::string title;  // what follows "ITEM:"
  uint64_t line = 0;  // of the title, from 1
  Interval bytes;     // from after the title to the end of the last row
  uint64_t rows = 0;  // lines that are neither blank nor comments
  std::vector<std::string> first_rows;
  uint64_t longest_label = 0;

  auto members() { return std::tie(title, line, bytes, rows, first_rows, longest_label); }
};

struct LammpsOutline {
  // The first item has no title: it holds the rows that come before any.
  std::vector<LammpsItem> items = std::vector<LammpsItem>(1);
  uint64_t lines = 0;
  std::string unended_line;     // the last row or title, if no line feed follows it
  uint64_t unended_offset = 0;  // where that line starts
  bool ended_inside_gzip = false;
  std::string failure;  // why the rest of the file could not be read

  auto members() {
    return std::tie(items, lines, unended_line, unended_offset, ended_inside_gzip, failure);
  }
};

// Collective, inside Team::agree(). Gives an outline for each file.
std::vector<LammpsOutline> outline_dumps(const std::vector<InputFile>& files, const Team& team);

}  // namespace riffle::importing
