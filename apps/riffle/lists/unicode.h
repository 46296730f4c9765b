// Turns a file's bytes into UTF-8. RapidJSON's streams do it, as they tell UTF-16 from UTF-8 with
// or without a byte order mark, which iconv does not.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace riffle::lists {

// Fills the buffer, unless the input ends first, and gives the number of bytes.
using ByteSource = std::function<size_t(char* buffer, size_t size)>;
// Replaces `text` with the next piece, which is empty at the end. A NUL marks what is not text.
using TextSource = std::function<void(std::string& text)>;

TextSource as_utf8(ByteSource bytes);

// The text in printable ASCII, for a message: "1<U+202F>234".
std::string spelled_out(std::string_view text);

}  // namespace riffle::lists
