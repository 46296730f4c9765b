#include "formats/base/utf8.h"

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace riffle {

std::optional<unsigned> take_character(std::string_view& text) {
  namespace utf = boost::locale::utf;
  auto next = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
  const bool is_valid = utf::is_valid_codepoint(code);
  text.remove_prefix(is_valid ? next - text.begin() : 1);
  return is_valid ? std::optional(code) : std::nullopt;
}

size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

bool is_plain_text(std::string_view bytes) {
  while (!bytes.empty()) {
    const unsigned c = take_character(bytes).value_or(0);
    if ((c < ' ' && c != '\t' && c != '\n' && c != '\r') || (c >= 0x7f && c < 0xa0)) return false;
  }
  return true;
}

}  // namespace riffle
