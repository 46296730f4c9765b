#include "apps/riffle/plot/markup.h"

#include <algorithm>
#include <cmath>

#include "formats/base/error.h"
#include "formats/base/utf8.h"

namespace riffle::plot {

std::string escape(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const char* start = text.data();
    const unsigned c = take_character(text).value_or(0);
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'') {
      safe += concat("&#", c, ';');
    } else if (c < ' ' || c == 0x7f || c == 0xfffe || c == 0xffff) {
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

std::vector<std::string> wrap(std::span<const std::string> sentences, size_t room) {
  std::string all;
  for (const std::string& sentence : sentences) {
    if (!sentence.empty()) all += concat(all.empty() ? "" : " ", sentence);
  }
  std::vector<std::string> lines;
  for (std::string_view rest = all; !rest.empty();) {
    std::string_view beyond = rest;
    for (size_t i = 0; i < room && !beyond.empty(); ++i) take_character(beyond);
    const size_t fitting = rest.size() - beyond.size();
    const size_t blank = beyond.empty() ? std::string_view::npos : rest.rfind(' ', fitting);
    lines.emplace_back(rest.substr(0, std::min(blank, fitting)));
    rest.remove_prefix(blank == std::string_view::npos ? fitting : blank + 1);
  }
  return lines;
}

double rounded(double pixels) { return std::round(pixels * 10) / 10; }

std::string point(double x, double y) { return concat(rounded(x), ' ', rounded(y)); }

std::string text_at(double x, double y, const char* anchor, const std::string& markup,
                    const char* turn, std::string_view style) {
  return concat("<text", style.empty() ? "" : concat(" class='", style, '\''), " text-anchor='",
                anchor, "' transform='translate(", point(x, y), ')', turn, "'>", markup, "</text>");
}

}  // namespace riffle::plot
