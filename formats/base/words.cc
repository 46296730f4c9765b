#include "formats/base/words.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "formats/base/error.h"

namespace riffle {
namespace {

// Insertions, deletions, replacements and swaps of neighbours.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row[b.size()];
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::optional<long double> parse_quantity(std::string_view text, unsigned bytes_in_kb) {
  std::string word = lower_case(trim(text));
  std::erase(word, '_');
  const size_t end = std::min(word.find_first_not_of("0123456789.e+- "), word.size());
  const std::string_view digits = std::string_view(word).substr(0, end);
  std::string_view unit = std::string_view(word).substr(end);
  const size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  if (power > 0) unit.remove_prefix(1);
  const auto real = parse_number<double>(digits);
  if (!real || *real < 0 || !(unit.empty() || unit == "b" || (unit == "ib" && power > 0))) {
    return std::nullopt;
  }
  // A double would round a large integer.
  const auto whole = parse_number<uint64_t>(digits);
  long double quantity = whole ? static_cast<long double>(*whole) : *real;
  for (size_t i = 0; i < power; ++i) quantity *= unit == "b" ? bytes_in_kb : 1024;
  return quantity;
}

bool may_be_rounded(std::string_view text, double number) {
  const auto digits = std::ranges::count_if(text.substr(0, text.find_first_of("eE")),
                                            [](char c) { return c >= '0' && c <= '9'; });
  return !(std::abs(number) < std::clamp(std::pow(10.0, digits), 1e6, 0x1p53));
}

std::string lookalike_in(std::string_view text) {
  struct Lookalike {
    std::string_view character, name, plain;
  };
  constexpr Lookalike kLookalikes[] = {{"\u2212", "a typeset minus", "-"},
                                       {"\u2013", "a dash", "-"},
                                       {"\u00a0", "a non-breaking space", "a plain one"},
                                       {"\u202f", "a non-breaking space", "a plain one"},
                                       {"\u2018", "a curly quote", "'"},
                                       {"\u2019", "a curly quote", "'"},
                                       {"\u201c", "a curly quote", "\""},
                                       {"\u201d", "a curly quote", "\""},
                                       {"\u2264", "\u2264", "<="},
                                       {"\u2265", "\u2265", ">="},
                                       {"\u00d7", "\u00d7", "*"},
                                       {"\u00b2", "\u00b2", "**2"}};
  for (const auto& [character, name, plain] : kLookalikes) {
    if (text.find(character) != std::string_view::npos)
      return concat(" (it has ", name, "; type ", plain, ")");
  }
  return "";
}

std::string suggest(std::string_view word, std::span<const std::string> choices) {
  const std::string typed = lower_case(word.substr(0, RIFFLE_MAX_NAME_LENGTH));
  const std::string* nearest = nullptr;
  size_t least = 1 + (typed.size() + 1) / 3;
  for (const std::string& choice : choices) {
    const size_t distance = edit_distance(typed, lower_case(choice));
    if (distance < least) {
      least = distance;
      nearest = &choice;
    }
  }
  if (nearest != nullptr) return concat("did you mean '", *nearest, "'?");
  if (choices.empty()) return "there are none";

  constexpr size_t kMostListed = 32;
  std::string list = "the choices are ";
  for (size_t i = 0; i < std::min(choices.size(), kMostListed); ++i) {
    list += concat(i > 0 ? ", " : "", choices[i]);
  }
  if (choices.size() > kMostListed) list += concat(" and ", choices.size() - kMostListed, " more");
  return list;
}

}  // namespace riffle
