#include "apps/terminal/quantities.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle::terminal {
namespace {

// Takes "K", "KB", "KiB" and their kin off the end of a lower-case text, and gives the exponent
// of 2.
int take_unit(std::string_view& text) {
  const bool binary = text.ends_with("ib");
  std::string_view rest = text.substr(0, text.size() - (binary ? 2 : text.ends_with('b') ? 1 : 0));
  const size_t power =
      rest.empty() ? std::string_view::npos : std::string_view("kmgt").find(rest.back());
  if (power == std::string_view::npos) {
    if (!binary) text = rest;
    return 0;
  }
  text = rest.substr(0, rest.size() - 1);
  return 10 * static_cast<int>(power + 1);
}

std::string formatted(double value, std::chars_format format, int precision) {
  std::array<char, 400> digits;
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, format, precision).ptr};
}

std::string three_digits(double value) {
  return format_fixed(value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

}  // namespace

uint64_t parse_count(std::string_view text) {
  std::string word = lower_case(trim(text));
  std::erase(word, '_');
  std::string_view digits = word;
  const int shift = take_unit(digits);
  if (const auto whole = parse_whole<uint64_t>(digits)) {
    if (*whole <= UINT64_MAX >> shift) return *whole << shift;
  } else if (const auto real = parse_whole<double>(digits)) {
    const double count = std::ldexp(*real, shift);
    // A fraction of a unit may be rounded; a fraction of one is a mistake.
    if (count >= 0 && count < 0x1p64 && (shift > 0 || count == std::floor(count))) {
      return static_cast<uint64_t>(std::round(count));
    }
  }
  fail(RIFFLE_INVALID_ARGUMENT, "'", text,
       "' is not a whole number from 0 to 2^64-1, such as 1000, 1e6 or 16M");
}

std::string format_count(uint64_t count) {
  std::string text = concat(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string format_bytes(uint64_t bytes) {
  if (bytes < 1024) return concat(bytes, " B");
  double amount = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  for (; amount >= 1023.5; amount /= 1024) ++prefix;
  return concat(three_digits(amount), ' ', *prefix, "iB");
}

std::string format_rate(uint64_t bytes, double seconds) {
  const double rate = static_cast<double>(bytes) / std::max(seconds, 1e-9);
  return format_bytes(static_cast<uint64_t>(std::min(rate, 0x1p63))) + "/s";
}

std::string format_seconds(double seconds) {
  if (seconds < 0.9995) return three_digits(seconds * 1e3) + " ms";
  if (seconds < 59.95) return three_digits(seconds) + " s";
  const auto whole = static_cast<uint64_t>(std::min(seconds + 0.5, 0x1p63));
  const auto padded = [](uint64_t part) { return concat(part < 10 ? "0" : "", part); };
  if (whole < 3600) return concat(whole / 60, " min ", padded(whole % 60), " s");
  return concat(whole / 3600, " h ", padded(whole / 60 % 60), " min");
}

std::string format_fixed(double value, int decimals) {
  return formatted(value, std::chars_format::fixed, decimals);
}

std::string format_significant(double value, int digits) {
  return formatted(value, std::chars_format::general, digits);
}

std::string counted(uint64_t count, std::string_view noun) {
  return concat(format_count(count), ' ', noun, count == 1 ? "" : "s");
}

}  // namespace riffle::terminal
