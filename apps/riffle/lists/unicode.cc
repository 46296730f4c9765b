#include "apps/riffle/lists/unicode.h"

#include <rapidjson/encodedstream.h>

#include <array>
#include <cstdio>
#include <memory>
#include <utility>

namespace riffle::lists {
namespace {

constexpr size_t kPieceSize = size_t{64} << 10;

// NOLINTBEGIN(readability-identifier-naming): RapidJSON's streams have these names.

// Past its end it gives zeros.
class ByteStream {
 public:
  using Ch = char;

  explicit ByteStream(ByteSource source) : source_(std::move(source)) { refill(); }

  // The first bytes, repeated if there are too few.
  const char* Peek4() {
    if (buffer_.empty()) return nullptr;
    for (size_t i = 0; i < first_.size(); ++i) first_[i] = buffer_[i % buffer_.size()];
    return first_.data();
  }

  char Take() {
    if (position_ == buffer_.size() && !buffer_.empty()) refill();
    return has_ended() ? '\0' : buffer_[position_++];
  }

  bool has_ended() const { return buffer_.empty(); }

 private:
  void refill() {
    buffer_.resize(kPieceSize);
    buffer_.resize(source_(buffer_.data(), buffer_.size()));
    position_ = 0;
  }

  ByteSource source_;
  std::string buffer_;
  size_t position_ = 0;
  std::array<char, 4> first_{};
};

struct TextStream {
  using Ch = char;
  void Put(char c) { text += c; }

  std::string& text;
};

// NOLINTEND(readability-identifier-naming)

class Decoder {
 public:
  explicit Decoder(ByteSource source) : bytes_(std::move(source)), units_(bytes_) {}

  void read(std::string& text) {
    text.clear();
    TextStream out{text};
    // The stream of units is one ahead, so at the end it holds a zero unless a unit is cut off.
    while (text.size() < kPieceSize && !bytes_.has_ended()) {
      if (units_.GetType() == rapidjson::kUTF8) {
        out.Put(static_cast<char>(units_.Take()));
      } else if (!ToUtf8::Transcode(units_, out)) {
        out.Put('\0');
      }
    }
    if (bytes_.has_ended() && units_.Take() != 0) out.Put('\0');
  }

 private:
  using ToUtf8 = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;

  ByteStream bytes_;
  rapidjson::AutoUTFInputStream<unsigned, ByteStream> units_;
};

}  // namespace

TextSource as_utf8(ByteSource bytes) {
  return [decoder = std::make_shared<Decoder>(std::move(bytes))](std::string& text) {
    decoder->read(text);
  };
}

std::string spelled_out(std::string_view text) {
  std::string spelled;
  for (rapidjson::MemoryStream in(text.data(), text.size()); in.Tell() < text.size();) {
    rapidjson::MemoryStream ahead = in;
    unsigned code = 0;
    if (!rapidjson::UTF8<>::Decode(ahead, &code)) {
      in.Take();
      spelled += '?';
      continue;
    }
    in = ahead;
    std::array<char, 16> name{static_cast<char>(code)};
    if (code < ' ' || code > '~') std::snprintf(name.data(), name.size(), "<U+%04X>", code);
    spelled += name.data();
  }
  return spelled;
}

}  // namespace riffle::lists
