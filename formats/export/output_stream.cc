#include "formats/export/output_stream.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "formats/base/error.h"

namespace riffle::exporting {

OutputStream::OutputStream(int descriptor, std::string name)
    : descriptor_(descriptor), name_(std::move(name)) {}

OutputStream OutputStream::standard_output() { return {STDOUT_FILENO, "standard output"}; }

void OutputStream::write(std::string_view bytes) {
  constexpr size_t kLargeWrite = size_t{128} << 10;
  if (bytes.size() >= kLargeWrite) {
    flush();
    send(bytes);
    return;
  }
  buffer_ += bytes;
  if (buffer_.size() >= kLargeWrite) flush();
}

void OutputStream::flush() {
  send(buffer_);
  buffer_.clear();
}

void OutputStream::rewind() {
  flush();
  if (lseek(descriptor_, 0, SEEK_SET) < 0) fail_with_errno(errno, "seek in", name_);
}

void OutputStream::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EPIPE) {
      throw ClosedPipe();
    } else if (errno == EAGAIN) {  // some launchers hand out non-blocking pipes
      pollfd writable{descriptor_, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      fail_with_errno(errno, "write", name_);
    }
  }
}

}  // namespace riffle::exporting
