#include "apps/riffle/report/markup.h"

#include <boost/nowide/utf/convert.hpp>

#include "formats/base/error.h"

namespace riffle::report {

std::string escape(std::string_view text) {
  std::string safe;
  for (const char c :
       boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size())) {
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'') {
      safe += concat("&#", int{c}, ';');
    } else if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      safe += "\uFFFD";
    } else {
      safe += c;
    }
  }
  return safe;
}

std::string element(std::string_view tag, std::string_view text) {
  return concat('<', tag, '>', escape(text), "</", tag, '>');
}

std::string shorten(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  // Never cut inside a character.
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xc0) == 0x80) --bytes;
  return concat(text.substr(0, bytes), "…");
}

}  // namespace riffle::report
