// A log with a descriptor of its own, for maintenance, which must see the disk and not a cache.
#pragma once

#include "formats/dataset/dataset_directory.h"
#include "formats/log/log_reader.h"
#include "query/dataset/log_file.h"

namespace riffle {

class OpenLog {
 public:
  // Fails with RIFFLE_DAMAGED if the file is missing.
  OpenLog(const DatasetDirectory& directory, const Manifest& manifest, uint32_t log)
      : file_(open(directory, manifest.id, manifest.logs[log].place.file)),
        reader_(directory.log_address(manifest.id, log, manifest.logs[log].place),
                manifest.logs[log], *file_) {}

  const ReadableFile& file() const { return *file_; }
  const LogReader& reader() const { return reader_; }

 private:
  static std::unique_ptr<ReadableFile> open(const DatasetDirectory& directory, const StepId& id,
                                            uint32_t file) {
    const std::string path = directory.log_path(id, file);
    try {
      return std::make_unique<LogFile>(directory.files(), path);
    } catch (const Error& error) {
      if (error.status() != RIFFLE_NOT_FOUND) throw;
      fail(RIFFLE_DAMAGED, "step ", id.step, ": ", path, " is missing");
    }
  }

  std::unique_ptr<ReadableFile> file_;
  LogReader reader_;
};

}  // namespace riffle
