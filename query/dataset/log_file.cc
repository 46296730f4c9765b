#include "query/dataset/log_file.h"

#include <cerrno>
#include <mutex>

namespace riffle {

template <typename Use>
auto LogFile::with_file(Use use) const {
  try {
    const std::shared_lock lock(mutex_);
    if (file_) return use(*file_);
  } catch (const Error& error) {
    if (error.system_code() != ESTALE) throw;
  }
  const std::lock_guard lock(mutex_);
  // The old descriptor goes first, as there may be none to spare.
  file_.reset();
  file_ = files_.open(path_);
  return use(*file_);
}

uint64_t LogFile::size() const {
  return with_file([](const ReadableFile& file) { return file.size(); });
}

size_t LogFile::read(uint64_t offset, MutableBytes into) const {
  return with_file([=](const ReadableFile& file) { return file.read(offset, into); });
}

void LogFile::will_read(uint64_t offset, uint64_t size) const {
  with_file([=](const ReadableFile& file) { file.will_read(offset, size); });
}

}  // namespace riffle
