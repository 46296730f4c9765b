// A file of logs, open for reading.
#pragma once

#include <shared_mutex>

#include "formats/io/file_system.h"

namespace riffle {

// On NFS, a descriptor goes stale once another machine removes or replaces its file. This then
// looks for the file again, so that the caller reads the new copy or finds it missing.
class LogFile final : public ReadableFile {
 public:
  // `files` outlives it.
  LogFile(FileSystem& files, std::string path)
      : files_(files), path_(std::move(path)), file_(files.open(path_)) {}

  uint64_t size() const override;
  size_t read(uint64_t offset, MutableBytes into) const override;
  void will_read(uint64_t offset, uint64_t size) const override;

 private:
  template <typename Use>
  auto with_file(Use use) const;

  FileSystem& files_;
  std::string path_;
  mutable std::shared_mutex mutex_;
  mutable std::unique_ptr<ReadableFile> file_;  // null if it could not be opened again
};

}  // namespace riffle
