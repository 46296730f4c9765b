#include "formats/io/file_system.h"

#include <algorithm>

namespace riffle {

void WritableFile::start_write(uint64_t, Bytes) {
  fail(RIFFLE_INTERNAL_ERROR, "this file does not queue writes");
}

size_t WritableFile::finish_write() { fail(RIFFLE_INTERNAL_ERROR, "no write is queued"); }

void WritableFile::write_all(uint64_t offset, Bytes bytes, const std::string& path) {
  while (!bytes.empty()) {
    const size_t written = write(offset, bytes);
    if (written == 0) {
      fail(RIFFLE_IO_ERROR, "cannot write ", path, ": a short write stopped at offset ", offset);
    }
    offset += written;
    bytes = bytes.subspan(written);
  }
}

void FileSystem::write_file(const std::string& path, Bytes bytes) {
  const auto file = create(path, WriteMode::buffered);
  file->write_all(0, bytes, path);
  file->sync();
}

std::string parent_path(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

}  // namespace riffle
