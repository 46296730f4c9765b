// The types of a LAMMPS dump's columns, and the parsing of its rows into records.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/import/lammps/lammps_frames.h"

namespace riffle::importing {

// Floats may be written as "0", so a column is of integers only if its name says so, or if no
// double holds one of its first values. Text is known by its name or first value, and has
// `text_size` bytes.
riffle_type column_type(const LammpsFrame& frame, const std::string& name, size_t text_size);

class RowParser {
 public:
  // `columns` are the names in the file of the schema's fields. The frame has them all.
  RowParser(const LammpsFrame& frame, const std::vector<Field>& columns, const InputSchema& schema);

  // Fails with a message that lacks the file and line.
  void parse(std::string_view row, std::byte* record) const;

 private:
  void parse_word(std::string_view word, const Field& target, std::byte* record) const;
  [[noreturn]] void reject_width(std::string_view row) const;

  std::vector<Field> targets_;  // for each column of the frame; of type 0 if it is left out
};

}  // namespace riffle::importing
