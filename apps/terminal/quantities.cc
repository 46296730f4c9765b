#include "apps/terminal/quantities.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle::terminal {
namespace {

std::string formatted(double value, std::chars_format format, int precision) {
  std::array<char, 400> digits;
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, format, precision).ptr};
}

std::string three_digits(double value) {
  return format_fixed(value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

}  // namespace

uint64_t parse_count(std::string_view text) {
  const auto count = parse_quantity(text, 1024);
  // "1.3K" is rounded to a whole number, but "1.3" is a mistake.
  const bool has_unit = text.find_first_of("kmgtKMGT") != std::string_view::npos;
  if (count && std::round(*count) < 0x1p64L && (has_unit || *count == std::floor(*count))) {
    return static_cast<uint64_t>(std::round(*count));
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

std::string format_amount(double amount) {
  const bool is_count = amount >= 0 && amount < 0x1p53 && amount == std::floor(amount);
  return is_count ? format_count(static_cast<uint64_t>(amount)) : format_significant(amount, 6);
}

std::string counted(uint64_t count, std::string_view noun) {
  return concat(format_count(count), ' ', noun, count == 1 ? "" : "s");
}

}  // namespace riffle::terminal
