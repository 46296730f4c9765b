#include "formats/export/utf8.h"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <algorithm>

namespace riffle::exporting {

std::optional<unsigned> take_character(std::string_view& text) {
  rapidjson::MemoryStream in(text.data(), text.size());
  unsigned code = 0;
  const bool is_valid = rapidjson::UTF8<>::Decode(in, &code);
  text.remove_prefix(is_valid ? in.Tell() : 1);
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

}  // namespace riffle::exporting
