// A log as one execution reads it, through the dataset's pool of descriptors.
#pragma once

#include "formats/log/log_reader.h"
#include "query/step/execution.h"

namespace riffle {

class PooledLog final : private ReadableFile {
 public:
  // Sets `cold` when a read has had to wait for a device. The references outlive the log.
  PooledLog(Execution& execution, const Manifest& manifest, uint32_t log, std::atomic<bool>& cold);

  // Tells the system of a read to come. It never fails.
  void announce(Extent extent) const;
  // Keeps a copy of one extent that lies within a stripe, and returns the bytes newly held. A
  // failure is left to the read that needs them. No other thread may be reading.
  size_t hold(Extent extent);

  const LogReader reader;
  std::shared_ptr<const std::vector<Run>> runs;  // set before it is shared
  size_t memory = 0;                             // of this and those

 private:
  uint64_t size() const override;
  size_t read(uint64_t offset, MutableBytes into) const override;

  Execution& execution_;
  StepId step_;
  LogPlace place_;
  std::atomic<bool>& cold_;
  Buffer held_;
  uint64_t held_offset_ = 0;  // in the file
};

}  // namespace riffle
