#include "apps/riffle/lists/list_file.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/ostreamwrapper.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <sstream>
#include <utility>

namespace riffle::lists {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::string as_utf8(std::string bytes) {
  // RapidJSON needs four bytes to tell the encoding, and reads one unit ahead, so pad the end.
  const size_t size = bytes.size();
  bytes += bytes.substr(0, 4) + '\n';
  rapidjson::MemoryStream stream(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> in(stream);
  if (in.GetType() == rapidjson::kUTF8) {
    bytes.resize(size);
    return bytes;
  }
  using ToUtf8 = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  std::ostringstream text;
  rapidjson::OStreamWrapper out(text);
  while (in.Tell() <= size) {
    if (!ToUtf8::Transcode(in, out)) out.Put('\0');
  }
  if (size % 2 != 0) out.Put('\0');
  return std::move(text).str();
}

}  // namespace

ListFile::ListFile(std::string name, std::string bytes)
    : name_(std::move(name)), text_(as_utf8(std::move(bytes))) {}

ListFile ListFile::of_file(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) fail_with_errno(errno, "read", name);
  std::string bytes;
  for (std::array<char, 65536> buffer; std::feof(file.get()) == 0;) {
    const std::string_view piece(buffer.data(),
                                 std::fread(buffer.data(), 1, buffer.size(), file.get()));
    if (std::ferror(file.get()) != 0) fail_with_errno(errno, "read", name);
    bytes += piece;
    // next() will refuse a binary file, so do not fill memory with the rest of it.
    if (piece.find("\0\0\0\0\0\0\0\0"sv) != std::string_view::npos) break;
  }
  return {name, std::move(bytes)};
}

bool ListFile::next(std::string& line) {
  ++line_number_;
  if (position_ >= text_.size()) return false;
  const std::string_view rest = std::string_view(text_).substr(position_);
  line.assign(rest.begin(), std::ranges::find_first_of(rest, "\r\n"sv));
  position_ += line.size() + (rest.substr(line.size()).starts_with("\r\n") ? 2 : 1);
  if (line.find('\0') != std::string::npos) {
    fail_at(line_number_, "this is not a text file, or it is cut off; save it as CSV in UTF-8");
  }
  // Files joined with `cat` have a mark at each seam.
  while (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
  return true;
}

}  // namespace riffle::lists
