#include "formats/export/utf8.h"

#include <array>
#include <bit>
#include <cstdint>

namespace riffle::exporting {

bool is_plain_text(std::string_view bytes) {
  // By length of the sequence. Below these it is overlong, or for two bytes a C1 control.
  constexpr std::array<uint32_t, 5> kLeast = {0, 0, 0xa0, 0x800, 0x10000};
  for (size_t i = 0; i < bytes.size();) {
    const auto lead = static_cast<uint8_t>(bytes[i++]);
    const int length = std::countl_one(lead);
    if (length == 0) {
      if ((lead < ' ' && lead != '\t' && lead != '\n' && lead != '\r') || lead == 0x7f)
        return false;
      continue;
    }
    if (length == 1 || length > 4) return false;
    uint32_t code = lead & (0x7fU >> length);
    for (int more = 1; more < length; ++more, ++i) {
      if (i == bytes.size() || (bytes[i] & 0xc0) != 0x80) return false;
      code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < kLeast[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return false;
  }
  return true;
}

}  // namespace riffle::exporting
