// Writes that the kernel carries out in the background, with no thread of ours: Linux's native
// asynchronous I/O. On a descriptor opened with O_DIRECT they cost next to no processor time.
#pragma once

#include <array>
#include <optional>

#include "formats/io/file_system.h"

struct iocb;

namespace riffle {

class WriteQueue {
 public:
  WriteQueue() = default;
  WriteQueue(const WriteQueue&) = delete;
  WriteQueue& operator=(const WriteQueue&) = delete;
  // Takes tens of milliseconds once the queue has been used, so one queue serves many files.
  ~WriteQueue();

  bool empty() const { return started_ == finished_; }

  // A write that the kernel will not queue finishes with 0 bytes written.
  void start(int descriptor, uint64_t offset, Bytes bytes);
  // Waits for the oldest write. Returns the bytes it wrote, or minus an errno.
  int64_t finish();

  // Starts to empty the device's write cache, unless that is under way or the kernel cannot.
  void start_flush(int descriptor);
  // Waits for the flush. Returns 0, or the errno of the first to fail since the last call.
  int finish_flushes();

 private:
  static constexpr size_t kFlushSlot = WritableFile::kMostQueued;

  bool submit(iocb& request);
  // Takes in what has finished, waiting for at least `least` requests. Returns 0, or an errno.
  int collect(long least);

  unsigned long context_ = 0;
  bool tried_setup_ = false;
  bool flushing_ = false;
  int flush_error_ = 0;
  uint64_t started_ = 0;
  uint64_t finished_ = 0;
  std::array<std::optional<int64_t>, WritableFile::kMostQueued> results_;
};

}  // namespace riffle
