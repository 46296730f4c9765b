#include "formats/import/npy/python_literal.h"

#include <algorithm>
#include <charconv>

#include "formats/base/error.h"

namespace riffle::importing {
namespace {

constexpr size_t kDeepest = 32;

class Parser {
 public:
  Parser(std::string_view text, bool is_latin1) : rest_(text), is_latin1_(is_latin1) {}

  PythonLiteral take_value(size_t depth) {
    skip(" \n");
    if (rest_.empty() || depth > kDeepest) reject();
    PythonLiteral value;
    if (const size_t bracket = std::string_view("([{").find(rest_.front()); bracket != kNone) {
      value.kind = PythonLiteral::Kind::kSequence;
      take_char();
      for (skip(" \n"); !rest_.starts_with(")]}"[bracket]); skip(" \n,:")) {
        value.items.push_back(take_value(depth + 1));
      }
      take_char();
    } else if (rest_.front() == '\'' || rest_.front() == '"') {
      value.kind = PythonLiteral::Kind::kString;
      value.text = take_string();
    } else {
      value.text = rest_.substr(0, rest_.find_first_of(" \n,:)]}"));
      if (value.text.empty()) reject();
      rest_.remove_prefix(value.text.size());
    }
    return value;
  }

 private:
  static constexpr size_t kNone = std::string_view::npos;

  [[noreturn]] static void reject() {
    fail(RIFFLE_DAMAGED, "its header is not one that numpy.save writes");
  }

  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }

  char take_char() {
    if (rest_.empty()) reject();
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  unsigned char take_escaped() {
    if (rest_.find_first_of("\\'\"") == 0) return take_char();
    const bool is_hex = rest_.starts_with('x');
    const std::string_view digits = rest_.substr(is_hex ? 1 : 0, is_hex ? 2 : 3);
    unsigned char code = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, is_hex ? 16 : 8);
    if (error != std::errc()) fail(RIFFLE_DAMAGED, "a field's name has an unprintable character");
    rest_ = {end, rest_.end()};
    return code;
  }

  std::string take_string() {
    std::string text;
    const char quote = take_char();
    for (char c = take_char(); c != quote; c = take_char()) {
      const unsigned char code = c == '\\' ? take_escaped() : c;
      if (code >= 0x80 && (is_latin1_ || c == '\\')) {
        text += {static_cast<char>(0xc0 | code >> 6), static_cast<char>(code & 0xbf)};
      } else {
        text += static_cast<char>(code);
      }
    }
    return text;
  }

  std::string_view rest_;
  bool is_latin1_;
};

}  // namespace

PythonLiteral PythonLiteral::parse(std::string_view text, bool is_latin1) {
  return Parser(text, is_latin1).take_value(0);
}

const PythonLiteral& PythonLiteral::at(std::string_view key) const {
  for (size_t i = 0; i + 1 < items.size(); i += 2) {
    if (items[i].text == key) return items[i + 1];
  }
  fail(RIFFLE_DAMAGED, "its header has no '", key, "'");
}

}  // namespace riffle::importing
