#include "formats/import/common/binary_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "formats/base/error.h"

namespace riffle::importing {

BinaryFile::BinaryFile(std::string path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail_with_errno(errno, "open", path_);
}

BinaryFile::~BinaryFile() { ::close(descriptor_); }

uint64_t BinaryFile::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) fail_with_errno(errno, "examine", path_);
  return status.st_size;
}

void BinaryFile::read(uint64_t offset, void* to, size_t size) const {
  for (size_t done = 0; done < size;) {
    const ssize_t got = ::pread(descriptor_, static_cast<char*>(to) + done, size - done,
                                static_cast<off_t>(offset + done));
    if (got == 0) {
      fail(RIFFLE_DAMAGED, path_, " is cut off: it has ", this->size(),
           " bytes and needs at least ", offset + size);
    }
    if (got < 0 && errno != EINTR) fail_with_errno(errno, "read", path_);
    if (got > 0) done += got;
  }
}

}  // namespace riffle::importing
