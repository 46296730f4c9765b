#include "apps/riffle/lists/row_reader.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "formats/base/utf8.h"
#include "formats/base/words.h"

namespace riffle::lists {
namespace {

// In order of preference: a file with semicolons may have commas inside its numbers.
constexpr std::string_view kSeparators = "\t;,|";

// What word processors and web pages put in place of a blank or a minus.
constexpr std::array<std::pair<std::string_view, char>, 6> kLookalikes = {{{"\u00a0", ' '},
                                                                           {"\u2007", ' '},
                                                                           {"\u2009", ' '},
                                                                           {"\u200b", ' '},
                                                                           {"\u202f", ' '},
                                                                           {"\u2212", '-'}}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Between digits, such a blank may separate thousands. It is kept, so that the cell is refused.
void replace_lookalikes(std::string& line) {
  if (std::ranges::all_of(line, [](char c) { return (c & 0x80) == 0; })) return;
  std::string plain;
  for (std::string_view rest = line; !rest.empty();) {
    const auto* found = std::ranges::find_if(
        kLookalikes, [rest](const auto& pair) { return rest.starts_with(pair.first); });
    const size_t size = found == kLookalikes.end() ? 1 : found->first.size();
    const bool in_number =
        !plain.empty() && is_digit(plain.back()) && rest.size() > size && is_digit(rest[size]);
    if (found == kLookalikes.end() || in_number) {
      plain += rest.substr(0, size);
    } else {
      plain += found->second;
    }
    rest.remove_prefix(size);
  }
  line = std::move(plain);
}

char guess_separator(std::string_view line) {
  size_t best = kSeparators.size();
  bool in_quotes = false;
  for (const char c : trim(line)) {
    if (c == '"') in_quotes = !in_quotes;
    if (!in_quotes) best = std::min(best, kSeparators.find(c));
  }
  return best < kSeparators.size() ? kSeparators[best] : ' ';
}

// A spreadsheet's error value is bad data, and must not pass for a comment.
bool is_comment(std::string_view line) {
  constexpr std::array kErrors = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"};
  return line.starts_with('#') && std::ranges::none_of(kErrors, [line](const char* error) {
           return line.starts_with(error);
         });
}

bool looks_like_data(const Row& row) {
  const auto cell = std::ranges::find_if_not(row.cells, &std::string::empty);
  if (cell->starts_with('#') || parse_number<double>(*cell)) return true;  // also #N/A, nan and inf
  const size_t digit = cell->find_first_not_of("+-.='\"[");
  return digit != std::string::npos && is_digit((*cell)[digit]);
}

bool has_shape_of(const Row& header, const Row& row) {
  if (row.width() == header.width()) return true;
  // Only a visible separator shows that a row's last cells are empty.
  return header.separator != ' ' && row.separator == header.separator &&
         row.width() < header.width() && row.cells.size() >= header.width();
}

}  // namespace

size_t Row::width() const {
  size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

std::optional<size_t> Row::find(std::span<const std::string> names) const {
  for (const std::string& name : names) {
    auto cell = std::ranges::find(cells, name);
    if (cell == cells.end()) cell = std::ranges::find(cells, lower_case(name), lower_case);
    if (cell != cells.end()) return cell - cells.begin();
  }
  return std::nullopt;
}

std::string Row::joined() const {
  std::string text;
  for (const std::string& cell : std::span(cells).first(width())) text += cell + separator;
  if (!text.empty()) text.pop_back();
  return text;
}

RowReader::RowReader(ListFile& lines, const std::function<bool(const Row&)>& is_header)
    : lines_(lines) {
  // A comment or sentence that names a column is the header only if it is as wide as the data.
  bool header_is_sure = false;
  while (!first_row_ && read_line()) {
    Row row;
    split(row, header_is_sure ? header_->separator : guess_separator(line_), !is_comment_);
    if (row.width() == 0 || (is_comment_ && header_is_sure)) continue;

    if (is_header(row)) {
      header_is_sure = !is_comment_ && !row.may_be_prose();
      if (!is_comment_) row_above_ = row;
      header_ = std::move(row);
    } else if (is_comment_) {
      continue;
    } else if (header_is_sure || looks_like_data(row) || (header_ && has_shape_of(*header_, row))) {
      first_row_ = std::move(row);
    } else {
      row_above_ = row;
      title_ = std::move(row);
    }
  }
  if (!first_row_) return;
  separator_ = first_row_->separator;
  if (header_ && !header_is_sure && !has_shape_of(*header_, *first_row_)) header_.reset();
  // Mention the skipped title, since it might be a mistyped first row of data.
  if (title_ && (!header_ || title_->line > header_->line)) {
    const std::string& start = *std::ranges::find_if_not(title_->cells, &std::string::empty);
    lines_.note(title_->line, concat("took the line with ", excerpt(start), " for a heading"));
  }
}

bool RowReader::next(Row& row) {
  if (first_row_) {
    row = *std::exchange(first_row_, std::nullopt);
    return true;
  }
  while (read_line()) {
    if (is_comment_) continue;
    // Empty rows of a table with one column can have separators that its other rows lack.
    if (line_.find_first_not_of(" \t;,") == std::string::npos) continue;
    split(row, separator_, true);
    if (row.width() > 0 && !(header_ && row.cells == header_->cells)) return true;
  }
  return false;
}

bool RowReader::read_line() {
  if (!lines_.next(line_)) return false;
  replace_lookalikes(line_);
  is_comment_ = is_comment(trim(line_));
  if (is_comment_) line_.erase(0, line_.find('#') + 1);
  return true;
}

void RowReader::split(Row& row, char separator, bool may_span_lines) {
  row.line = lines_.line_number();
  row.separator = separator;
  row.cells.clear();
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const auto ends_cell = [&](char c) { return separator == ' ' ? is_blank(c) : c == separator; };
  for (size_t at = 0; at <= line_.size(); ++at) {
    while (at < line_.size() && is_blank(line_[at]) && !(separator == '\t' && line_[at] == '\t')) {
      ++at;
    }
    std::string& cell = row.cells.emplace_back();
    if (at < line_.size() && line_[at] == '"') at = take_quoted(at + 1, cell, row, may_span_lines);
    const size_t start = at;
    while (at < line_.size() && !ends_cell(line_[at])) ++at;
    cell.append(line_, start, at - start);
    if (const std::string_view trimmed = trim(cell); trimmed.size() < cell.size()) {
      cell = std::string(trimmed);
    }
  }
}

// Gives the position after the closing quote, which may be on a later line.
size_t RowReader::take_quoted(size_t position, std::string& cell, const Row& row,
                              bool may_span_lines) {
  while (true) {
    const size_t quote = line_.find('"', position);
    cell.append(line_, position, quote - position);
    if (quote == std::string::npos) {
      if (!may_span_lines) return line_.size();
      if (!lines_.next(line_)) lines_.fail_at(row.line, "a quote is never closed");
      cell += '\n';
      position = 0;
    } else if (line_[quote + 1] == '"') {
      cell += '"';
      position = quote + 2;
    } else {
      return quote + 1;
    }
  }
}

std::string excerpt(std::string_view cell) {
  constexpr size_t kLongest = 40;
  std::string shown = "'";
  for (std::string_view rest = cell.substr(0, kLongest); !rest.empty();) {
    const unsigned code = take_character(rest).value_or('?');
    std::array<char, 16> name{static_cast<char>(code)};
    if (code < ' ' || code > '~') std::snprintf(name.data(), name.size(), "<U+%04X>", code);
    shown += name.data();
  }
  return shown + (cell.size() > kLongest ? "...'" : "'");
}

bool may_count_thousands(std::string_view text, char separator) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const size_t lead = text.size() % 4;
  if (lead == 0 || text.size() < 5 || text.front() == '0') return false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (i % 4 == lead ? text[i] != separator : !is_digit(text[i])) return false;
  }
  return true;
}

}  // namespace riffle::lists
