// Keeps the most recently used log files open, and never more than a fixed number. If the process
// runs out of descriptors before that, the pool shrinks.
#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>

#include "formats/base/function_ref.h"
#include "formats/dataset/dataset_directory.h"
#include "query/dataset/io_counters.h"

namespace riffle {

// Safe to share between threads. A read waits while every descriptor is in use.
class FilePool {
 public:
  // `directory` outlives the pool.
  FilePool(const DatasetDirectory& directory, size_t most_open)
      : directory_(directory), allowed_(most_open), most_open_(most_open) {}

  size_t most_open() const { return allowed_; }

  // As ReadableFile::read, on one of a step's log files.
  size_t read(const StepId& step, uint32_t file, uint64_t offset, MutableBytes into,
              IoCounters& counters);
  void will_read(const StepId& step, uint32_t file, Extent extent, IoCounters& counters);
  uint64_t size(const StepId& step, uint32_t file, IoCounters& counters);

  // Runs `work`, which opens files outside the pool and closes them. If it finds no descriptor, it
  // is run again for as long as the pool can free one.
  void with_descriptor(FunctionRef<void()> work);

  // Closes the idle files of steps that are gone, which lets the system free their space. A pool
  // that has shrunk may grow again.
  void close_unlisted(const Catalog& catalog);

 private:
  using Name = std::pair<StepId, uint32_t>;
  struct Slot {
    Name name;
    size_t users = 0;
    std::unique_ptr<ReadableFile> file;  // null while its first user opens it
  };
  using Slots = std::list<Slot>;
  class Use;

  Slots::iterator acquire(const StepId& step, uint32_t file, IoCounters& counters);
  void run_opener(std::unique_lock<std::mutex>& lock, FunctionRef<void()> open);
  bool wait_for_descriptor(std::unique_lock<std::mutex>& lock, uint64_t releases_before);
  bool close_idle();
  bool make_room();
  Slots::iterator close(Slots::iterator slot);

  const DatasetDirectory& directory_;
  size_t allowed_;
  std::mutex mutex_;
  size_t most_open_;
  size_t open_ = 0;        // slots with a file
  size_t openers_ = 0;     // threads that may hold a descriptor outside the slots
  uint64_t releases_ = 0;  // grows whenever a descriptor may have come free
  std::condition_variable changed_;
  Slots slots_;  // the least recently used first
  std::map<Name, Slots::iterator> by_name_;
};

}  // namespace riffle
