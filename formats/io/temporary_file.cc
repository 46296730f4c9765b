#include "formats/io/temporary_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace riffle {

TemporaryFile::TemporaryFile() {
  const char* chosen = std::getenv("TMPDIR");
  directory_ = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
#ifdef O_TMPFILE
  // It never has a name, which a kill could leave behind. Not every file system can do that.
  descriptor_ = open(directory_.c_str(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor_ >= 0) return;
#endif
  std::string path = directory_ + "/riffle-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail_to("create", errno);
  unlink(path.c_str());
}

TemporaryFile::~TemporaryFile() { close(descriptor_); }

bool TemporaryFile::can_be_made() {
  bool was_made = false;
  ignore_failure([&] {
    const TemporaryFile file;
    was_made = true;
  });
  return was_made;
}

// The error has no system code, so that it cannot pass for damage to a dataset.
void TemporaryFile::fail_to(std::string_view action, int code) const {
  fail(code == ENOSPC || code == EDQUOT || code == EFBIG ? RIFFLE_NO_SPACE : RIFFLE_IO_ERROR,
       "cannot ", action, " a temporary file in ", directory_, ": ",
       std::generic_category().message(code),
       "; set TMPDIR to a directory with room, or raise the memory option");
}

uint64_t TemporaryFile::append(Bytes bytes) {
  const uint64_t start = extend(bytes.size());
  write(start, bytes);
  return start;
}

uint64_t TemporaryFile::extend(uint64_t size) {
  // Writing past this limit would send the host a signal that ends it.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && size_ + size > limit.rlim_cur) {
    fail_to("write", EFBIG);
  }
  size_ += size;
  return size_ - size;
}

void TemporaryFile::write(uint64_t offset, Bytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t written =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) fail_to("write", written < 0 ? errno : ENOSPC);
    offset += written;
    bytes = bytes.subspan(written);
  }
}

void TemporaryFile::discard(uint64_t offset, uint64_t size) const {
  fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(size));
}

void TemporaryFile::read(uint64_t offset, MutableBytes into) const {
  while (!into.empty()) {
    const ssize_t size = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (size < 0 && errno == EINTR) continue;
    if (size <= 0) fail_to("read", size < 0 ? errno : EIO);
    offset += size;
    into = into.subspan(size);
  }
}

}  // namespace riffle
