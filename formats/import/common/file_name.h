// What the numbers in a file's name say about it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::importing {

std::string_view base_name(std::string_view path);
std::string_view directory_of(std::string_view path);  // with its last slash; empty if it has none
std::string_view without_extension(std::string_view path);

// NAME.STEP.RANK, as VPIC and CARP name their files.
struct RankFileName {
  static std::optional<RankFileName> parse(std::string_view path);

  std::string name;
  int64_t step;
  uint64_t rank;
};

// A path split into its numbers and the rest. The files of one dump have the same pattern.
struct NumberedName {
  explicit NumberedName(std::string_view path);

  std::string pattern;
  std::vector<uint64_t> numbers;
};

}  // namespace riffle::importing
