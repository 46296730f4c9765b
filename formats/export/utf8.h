// Telling text from other bytes.
#pragma once

#include <string_view>

namespace riffle::exporting {

// Whether the bytes are well-formed UTF-8 with no control character but tab, CR and LF.
bool is_plain_text(std::string_view bytes);

}  // namespace riffle::exporting
