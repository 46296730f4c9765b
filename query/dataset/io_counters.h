// Counts what is read, for one execution of a query and for the dataset's handle as a whole.
#pragma once

#include <atomic>

#include "formats/io/file_system.h"
#include "formats/schema/values.h"

namespace riffle {

// Safe to share between threads.
class IoCounters {
 public:
  // Whatever is counted here is counted in `total` too.
  explicit IoCounters(IoCounters* total = nullptr) : total_(total) {}

  void count_read(uint64_t bytes);
  void count_open(bool is_log);
  // Sets bytes_read, reads, files_opened and logs_opened.
  void report(Values& values) const;

 private:
  IoCounters* total_;
  std::atomic<uint64_t> bytes_read_ = 0;
  std::atomic<uint64_t> reads_ = 0;
  std::atomic<uint64_t> files_opened_ = 0;
  std::atomic<uint64_t> logs_opened_ = 0;
};

// Passes every call on, and counts the opening and reading of files. Both arguments outlive it.
std::unique_ptr<FileSystem> counting_file_system(FileSystem& files, IoCounters& counters);

}  // namespace riffle
