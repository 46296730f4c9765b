// The words of a line in a LAMMPS dump.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::importing {

// LAMMPS writes spaces. The others come from `dump_modify format line`, editors and spreadsheets.
inline constexpr auto kIsSeparator = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view(" \t\r;,\"")) table[c] = true;
  return table;
}();

inline bool is_separator(char c) { return kIsSeparator[static_cast<unsigned char>(c)]; }

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

inline void skip_separators(std::string_view& text) {
  while (!text.empty() && is_separator(text.front())) text.remove_prefix(1);
}

// Takes the first word off `text`. It is empty if there is none.
inline std::string_view take_word(std::string_view& text) {
  skip_separators(text);
  size_t length = 0;
  while (length < text.size() && !is_separator(text[length])) ++length;
  const std::string_view word(text.data(), length);
  text.remove_prefix(length);
  return word;
}

// As take_word(), but only a blank ends the word.
std::string_view take_up_to_blank(std::string_view& text);

// Whether the commas, semicolons and quotes in a row are parts of its labels, as in "7 N,1 0.5".
bool has_punctuated_labels(std::string_view row);

// Strips the start of a line, and says whether anything but a comment is left.
inline bool has_content(std::string_view& line) {
  skip_separators(line);
  return !line.empty() && line.front() != '#';
}

std::vector<std::string> split_words(std::string_view text);
std::vector<std::string> split_at_blanks(std::string_view text);

// The values of a row, with its labels in one piece.
std::vector<std::string> split_row(std::string_view row);

bool is_number(std::string_view word);

// A label such as "Cu". A mangled number such as "1.2x" is not one, nor are "nan" and "inf".
bool is_label(std::string_view word);

// Whether the word is a 64-bit integer that no double equals.
bool is_beyond_double(std::string_view word);

// Also accepts a whole number that is written as a float, such as "2.0", unless it may be rounded.
std::optional<int64_t> parse_integer(std::string_view word);

}  // namespace riffle::importing
