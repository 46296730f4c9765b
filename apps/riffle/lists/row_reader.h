// The rows of a table of numbers that someone typed, printed or saved from a spreadsheet.
//
// Cells are separated by tabs, semicolons, commas, bars or blanks, and may be quoted. Blank lines,
// lines that start with '#', titles above the table and repeats of the header are passed over.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "apps/riffle/lists/list_file.h"

namespace riffle::lists {

struct Row {
  // The number of cells, not counting empty ones at the end.
  size_t width() const;

  // Words between blanks may be a sentence that only happens to hold a column's name.
  bool may_be_prose() const { return separator == ' ' && width() > 1; }

  // The first cell that is one of the names: in the same case if there is one, or else in any.
  std::optional<size_t> find(std::span<const std::string> names) const;

  // The cells with their separators, and without their quotes.
  std::string joined() const;

  size_t line = 0;
  char separator = ' ';
  std::vector<std::string> cells;
};

class RowReader {
 public:
  // Reads up to the first row of data, and takes the last row before it that `is_header` for the
  // header. That may be a comment, as numpy.savetxt writes it.
  RowReader(ListFile& lines, const std::function<bool(const Row&)>& is_header);

  const std::optional<Row>& header() const { return header_; }

  // The last row of words that was passed over, if there is no header.
  const std::optional<Row>& title() const { return title_; }

  // The last row above the data that is not a comment, whatever it was taken for.
  const std::optional<Row>& row_above() const { return row_above_; }

  bool next(Row& row);
  // The last line of the row that next() gave.
  const std::string& line() const { return line_; }

 private:
  bool read_line();
  void split(Row& row, char separator, bool may_span_lines);
  size_t take_quoted(size_t position, std::string& cell, const Row& row, bool may_span_lines);

  ListFile& lines_;
  std::string line_;
  bool is_comment_ = false;
  char separator_ = ' ';
  std::optional<Row> header_;
  std::optional<Row> title_;
  std::optional<Row> row_above_;
  std::optional<Row> first_row_;
};

// The start of a cell, in quotes and in printable ASCII: '1<U+202F>234'.
std::string excerpt(std::string_view cell);

// Whether the text has the form of a whole number whose thousands are set off: -12,345,678.
bool may_count_thousands(std::string_view text, char separator);

}  // namespace riffle::lists
