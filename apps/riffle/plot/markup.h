// Text on its way into a page or a picture.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::plot {

// Text that is safe inside an element or a quoted attribute. Control characters, and bytes that are
// not UTF-8, become U+FFFD.
std::string escape(std::string_view text);

// <tag>text</tag>, with the text escaped.
std::string element(std::string_view tag, std::string_view text);

// At most about `bytes` of the text, with an ellipsis if it was longer.
std::string shorten(std::string_view text, size_t bytes);

// The sentences as lines of at most `room` characters, broken at blanks where there are any.
std::vector<std::string> wrap(std::span<const std::string> sentences, size_t room);

// To a tenth of a pixel.
double rounded(double pixels);
std::string point(double x, double y);

// An SVG text. `markup` is escaped already, `turn` is a further transform, and `style` a class.
std::string text_at(double x, double y, const char* anchor, const std::string& markup,
                    const char* turn = "", std::string_view style = "");

}  // namespace riffle::plot
