#include "formats/import/lammps/line_reader.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "formats/base/error.h"

namespace riffle::importing {
namespace {

constexpr size_t kMostRead = size_t{256} << 10;
constexpr size_t kLeastRead = 4096;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

}  // namespace

// zlib passes a file that is not gzip through unchanged, and seeks in it without reading.
LineReader::LineReader(std::string path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_) fail_with_errno(errno, "open", path_);
  gzdirect(file_.get());  // until zlib has looked at the file, it would seek by reading
}

bool LineReader::is_gzip() const { return gzdirect(file_.get()) == 0; }

void LineReader::seek(uint64_t offset, uint64_t end) {
  // The byte before `offset` shows whether a line starts there.
  const uint64_t target = offset == 0 ? 0 : offset - 1;
  if (target >= buffer_offset_ && target <= buffer_offset_ + filled_) {
    begin_ = target - buffer_offset_;
  } else {
    if (gzseek(file_.get(), static_cast<z_off_t>(target), SEEK_SET) < 0) fail_to_read();
    buffer_offset_ = target;
    begin_ = filled_ = 0;
  }
  end_ = end;
  std::string_view earlier;
  if (offset > 0) next(earlier);
  ended_inside_line_ = false;
}

bool LineReader::next(std::string_view& line) {
  if (offset() >= end_) return false;
  size_t length = 0;
  while (true) {
    const char* start = buffer_.data() + begin_;
    const void* feed = std::memchr(start + length, '\n', filled_ - begin_ - length);
    length = feed != nullptr ? static_cast<const char*>(feed) - start : filled_ - begin_;
    if (length > kLongestLine) {
      fail(RIFFLE_DAMAGED, path_, " has a line of more than ", kLongestLine, " bytes near byte ",
           offset(), "; it is damaged, or not text");
    }
    if (feed != nullptr) break;
    if (!refill()) {
      if (length == 0) return false;
      ended_inside_line_ = true;
      break;
    }
  }
  line = {buffer_.data() + begin_, length};
  begin_ = std::min(begin_ + length + 1, filled_);
  // Concatenated files can have a byte order mark on any line.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return true;
}

bool LineReader::refill() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, filled_ - begin_);
  buffer_offset_ += begin_;
  filled_ -= std::exchange(begin_, 0);
  const uint64_t to_end = end_ - std::min(end_, buffer_offset_ + filled_);
  const size_t wanted = std::clamp<uint64_t>(to_end, kLeastRead, kMostRead);
  if (buffer_.size() < filled_ + wanted) buffer_.resize(filled_ + wanted);
  const int got = gzread(file_.get(), buffer_.data() + filled_, wanted);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_BUF_ERROR) {
    ended_inside_gzip_ = true;
  } else if (status != Z_OK) {
    fail_to_read();
  }
  if (got > 0) filled_ += got;
  return got > 0;
}

void LineReader::fail_to_read() {
  int status = Z_OK;
  const char* cause = gzerror(file_.get(), &status);  // which starts with the path
  if (status == Z_OK || status == Z_ERRNO) fail_with_errno(errno, "read", path_);
  fail(RIFFLE_DAMAGED, "cannot decompress ", cause);
}

}  // namespace riffle::importing
