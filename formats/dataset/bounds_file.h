// A step's bounds: for each field that has zone maps, a map whose zones are the step's logs. It is
// a file of its own, so that only a question with a filter pays for it, and only for its fields.
#pragma once

#include "formats/dataset/dataset_directory.h"
#include "formats/log/zone_map.h"

namespace riffle {

class BoundsWriter {
 public:
  BoundsWriter(const DatasetDirectory& directory, const StepId& step);

  // Once for each field that has zone maps, in order.
  void add(const ZoneMap& map);
  // Makes the file durable.
  void finish() { file_->sync(); }

 private:
  std::string path_;
  uint64_t salt_;
  uint64_t size_ = 0;
  std::unique_ptr<WritableFile> file_;
};

uint64_t bounds_file_size(const Manifest& manifest);

// Fails with RIFFLE_DAMAGED if the file is missing or wrong.
ZoneMap read_log_bounds(const DatasetDirectory& directory, const Manifest& manifest, size_t field);

}  // namespace riffle
