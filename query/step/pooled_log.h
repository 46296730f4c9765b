// A log as one execution reads it, through the dataset's pool of descriptors.
#pragma once

#include "formats/log/log_reader.h"
#include "query/step/execution.h"

namespace riffle {

// Whether a step's reads have had to wait for a device of late. Safe to share between threads.
class Coldness {
 public:
  bool is_cold() const { return quick_reads_left_ > 0; }
  void note_read(bool was_slow) {
    if (was_slow) {
      quick_reads_left_ = kQuickReadsToWarm;
    } else if (is_cold()) {
      --quick_reads_left_;
    }
  }

 private:
  // Hints make most reads quick. But one read that was only interrupted must not count for ever.
  static constexpr int kQuickReadsToWarm = 2048;

  std::atomic<int> quick_reads_left_ = 0;
};

class PooledLog final : private ReadableFile {
 public:
  // The references outlive the log.
  PooledLog(Execution& execution, const Manifest& manifest, uint32_t log, Coldness& cold);

  // Tells the system of a read to come. It never fails.
  void announce(Extent extent) const;
  // Keeps a copy of one extent that lies within a stripe, and returns the bytes newly held. A
  // failure is left to the read that needs them. No other thread may be reading.
  size_t hold(Extent extent);
  void reserve(size_t size) { held_.reserve(size); }
  void release() { held_ = Buffer(); }

  const LogReader reader;
  std::shared_ptr<const std::vector<Run>> runs;  // set before it is shared
  size_t memory = 0;                             // of this and those

 private:
  uint64_t size() const override;
  size_t read(uint64_t offset, MutableBytes into) const override;

  Execution& execution_;
  StepId step_;
  LogPlace place_;
  Coldness& cold_;
  Buffer held_;
  uint64_t held_offset_ = 0;  // in the file
};

}  // namespace riffle
