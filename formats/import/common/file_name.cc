#include "formats/import/common/file_name.h"

#include "formats/base/words.h"

namespace riffle::importing {

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view directory_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

std::string_view without_extension(std::string_view path) {
  const size_t dot = base_name(path).rfind('.');
  return dot == std::string_view::npos ? path : path.substr(0, directory_of(path).size() + dot);
}

std::optional<RankFileName> RankFileName::parse(std::string_view path) {
  const std::string_view name = base_name(path);
  const size_t rank_dot = name.rfind('.');
  const size_t step_dot = name.substr(0, rank_dot).rfind('.');
  if (step_dot == std::string_view::npos) return std::nullopt;
  const auto step = parse_number<int64_t>(name.substr(step_dot + 1, rank_dot - step_dot - 1));
  const auto rank = parse_number<uint64_t>(name.substr(rank_dot + 1));
  if (!step || !rank) return std::nullopt;
  return RankFileName{std::string(name.substr(0, step_dot)), *step, *rank};
}

NumberedName::NumberedName(std::string_view path) {
  bool in_number = false;
  for (const char c : path) {
    const bool is_digit = c >= '0' && c <= '9';
    if (!is_digit) {
      pattern += c;
    } else if (in_number) {
      numbers.back() = 10 * numbers.back() + (c - '0');
    } else {
      pattern += '\0';  // which no path holds
      numbers.push_back(c - '0');
    }
    in_number = is_digit;
  }
}

}  // namespace riffle::importing
