// Telling text from other bytes.
#pragma once

#include <optional>
#include <string_view>

namespace riffle {

// Removes the first character and gives its code point, or removes one byte that is not UTF-8.
std::optional<unsigned> take_character(std::string_view& text);

// Of UTF-8 text.
size_t characters_in(std::string_view text);

// Whether the bytes are well-formed UTF-8 with no control character but tab, CR and LF.
bool is_plain_text(std::string_view bytes);

}  // namespace riffle
