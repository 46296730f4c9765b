#include "apps/riffle/report/markup.h"

#include "formats/base/error.h"
#include "formats/export/utf8.h"

namespace riffle::report {

std::string escape(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const char* start = text.data();
    const unsigned c = exporting::take_character(text).value_or(0);
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'') {
      safe += concat("&#", c, ';');
    } else if (c < ' ' || c == 0x7f) {
      safe += "\uFFFD";
    } else {
      safe.append(start, text.data());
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
