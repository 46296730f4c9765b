// Text for the user: results on standard output, messages on standard error.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/base/error.h"

namespace riffle::cli {

// Writes at once, and throws if that fails.
void print(std::string_view result);

// Prints, and then throws `failure` even if standard output is a closed pipe.
[[noreturn]] void print_and_fail(std::string_view result, const Error& failure);

// Writes "riffle: " before each line of the message.
void tell(std::string_view message) noexcept;

// A dataset's own text, made safe for one line of a terminal.
std::string printable(std::string_view text);

// "a", "a and b", "a, b and c".
std::string listed(std::span<const std::string> words);

using TextRow = std::vector<std::string>;
using TextRows = std::vector<TextRow>;

// Makes indented lines of aligned cells. Call make_room_for() on every row before line().
class Aligner {
 public:
  // `alignment` has 'l' or 'r' for each column.
  explicit Aligner(std::string_view alignment) : alignment_(alignment), widths_(alignment.size()) {}

  void make_room_for(const TextRow& row);
  std::string line(const TextRow& row) const;

 private:
  std::string alignment_;
  std::vector<size_t> widths_;
};

std::string aligned(const TextRows& rows, std::string_view alignment);

}  // namespace riffle::cli
