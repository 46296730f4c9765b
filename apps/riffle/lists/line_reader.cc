#include "apps/riffle/lists/line_reader.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

namespace riffle::lists {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

[[noreturn]] void fail_to_read(const std::string& name) {
  fail(RIFFLE_IO_ERROR, "cannot read ", name, ": ", std::strerror(errno));
}

}  // namespace

LineReader::LineReader(std::string name, ByteSource bytes)
    : name_(std::move(name)), source_(as_utf8(std::move(bytes))) {}

LineReader LineReader::of_file(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  FILE* opened = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (opened == nullptr) fail_to_read(name);
  const std::shared_ptr<FILE> file(opened, std::fclose);
  return {name, [file, name](char* buffer, size_t size) -> size_t {
            // A terminal would wait for more after its end of input.
            if (std::feof(file.get()) != 0) return 0;
            const size_t count = std::fread(buffer, 1, size, file.get());
            if (std::ferror(file.get()) != 0) fail_to_read(name);
            return count;
          }};
}

LineReader LineReader::of_text(std::string name, std::string_view text) {
  return {std::move(name), [text](char* buffer, size_t size) mutable {
            const size_t count = text.copy(buffer, size);
            text.remove_prefix(count);
            return count;
          }};
}

bool LineReader::next(std::string& line) {
  line.clear();
  ++line_number_;
  bool ended = false;
  while (!ended && (position_ < text_.size() || refill())) {
    if (std::exchange(after_return_, false) && text_[position_] == '\n') {
      ++position_;
      continue;
    }
    const std::string_view rest = std::string_view(text_).substr(position_);
    const size_t length =
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r' || c == '\0'; }) -
        rest.begin();
    line += rest.substr(0, length);
    if (line.size() > kLongestLine) {
      fail_at(line_number_, "the line is longer than ", kLongestLine >> 20, " MiB; break it up");
    }
    ended = length < rest.size();
    if (ended && rest[length] == '\0') {
      fail_at(line_number_, "this is not a text file, or it is cut off; save it as CSV in UTF-8");
    }
    after_return_ = ended && rest[length] == '\r';
    position_ += length + (ended ? 1 : 0);
  }
  // Files joined with `cat` have a mark at each seam.
  if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
  return ended || !line.empty();
}

bool LineReader::refill() {
  source_(text_);
  position_ = 0;
  return !text_.empty();
}

}  // namespace riffle::lists
