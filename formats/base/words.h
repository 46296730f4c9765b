// Words that people type: trimmed, in any case, and sometimes misspelt. None of it uses the locale.
#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace riffle {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// The number that all of `text` spells, apart from blanks around it and a leading '+'.
template <typename T>
std::optional<T> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// A number that is not negative, such as "1_000", "1e6", "16M" or "1.5GiB". K, M, G and T are
// powers of 1024, in either case. With a plain "B", as in "kB", they are powers of `bytes_in_kb`.
std::optional<long double> parse_quantity(std::string_view text, unsigned bytes_in_kb);

// Whether a whole `number`, which `text` spells as a float, may be another one rounded. "%g" keeps
// six digits, as in "1.23457e+06", and a double has 53 bits.
bool may_be_rounded(std::string_view text, double number);

// The end of a message about a text that was not understood, if it has a character that word
// processors put in place of a plain one; or else nothing.
std::string lookalike_in(std::string_view text);

// The end of a message about an unknown word: "did you mean 'energy'?" if a choice is close, and
// otherwise "the choices are x, y, z".
std::string suggest(std::string_view word, std::span<const std::string> choices);

}  // namespace riffle
