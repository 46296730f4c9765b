#include "formats/import/lammps/lammps_words.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "formats/base/words.h"

namespace riffle::importing {
namespace {

std::vector<std::string> split(std::string_view text, std::string_view (&take)(std::string_view&)) {
  std::vector<std::string> words;
  for (auto word = take(text); !word.empty(); word = take(text)) words.emplace_back(word);
  return words;
}

}  // namespace

std::string_view take_up_to_blank(std::string_view& text) {
  const auto* begin = std::ranges::find_if_not(text, is_blank);
  const auto* end = std::find_if(begin, text.end(), is_blank);
  text = {end, text.end()};
  return {begin, end};
}

bool has_punctuated_labels(std::string_view row) {
  if (std::ranges::none_of(row, [](char c) { return is_separator(c) && !is_blank(c); })) {
    return false;
  }
  bool has_number = false;
  for (auto word = take_up_to_blank(row); !word.empty(); word = take_up_to_blank(row)) {
    if (is_separator(word.front()) || word.ends_with(',') || word.ends_with(';')) return false;
    if (!is_number(take_word(word))) continue;
    if (!word.empty()) return false;
    has_number = true;
  }
  return has_number;
}

std::vector<std::string> split_words(std::string_view text) { return split(text, take_word); }

std::vector<std::string> split_at_blanks(std::string_view text) {
  return split(text, take_up_to_blank);
}

std::vector<std::string> split_row(std::string_view row) {
  return has_punctuated_labels(row) ? split_at_blanks(row) : split_words(row);
}

bool is_number(std::string_view word) { return parse_number<double>(word).has_value(); }

bool is_label(std::string_view word) {
  if (word.empty()) return false;
  const char first = word.size() > 1 && (word[0] == '+' || word[0] == '-') ? word[1] : word[0];
  const bool is_letter = (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z');
  return (is_letter || first == '_') && !is_number(word);
}

bool is_beyond_double(std::string_view word) {
  const auto magnitude = parse_number<uint64_t>(word.substr(word.starts_with('-') ? 1 : 0));
  return magnitude && *magnitude != 0 &&
         (*magnitude >> std::countr_zero(*magnitude)) >= uint64_t{1} << 53;
}

std::optional<int64_t> parse_integer(std::string_view word) {
  if (const auto integer = parse_number<int64_t>(word)) return integer;
  const auto number = parse_number<double>(word);
  if (!number || may_be_rounded(word, *number) || *number != std::trunc(*number)) {
    return std::nullopt;
  }
  return static_cast<int64_t>(*number);
}

}  // namespace riffle::importing
