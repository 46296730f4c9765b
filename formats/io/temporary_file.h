// Room on disk for what a query cannot keep in memory.
#pragma once

#include <string>

#include "formats/base/bytes.h"

namespace riffle {

// It lies in $TMPDIR, or else /tmp, and has no name there, so it is gone however the process ends.
// Threads may read and write it at once, but not while one makes it longer.
class TemporaryFile {
 public:
  TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  // For those who can do without one, if more slowly, as on a node that has no disk.
  static bool can_be_made();

  // Returns where the bytes start.
  uint64_t append(Bytes bytes);
  // The same for bytes that will be written later.
  uint64_t extend(uint64_t size);
  void write(uint64_t offset, Bytes bytes) const;
  // Gives the room of some bytes back, where the file system can.
  void discard(uint64_t offset, uint64_t size) const;
  // Of bytes that were written.
  void read(uint64_t offset, MutableBytes into) const;

 private:
  [[noreturn]] void fail_to(std::string_view action, int code) const;

  std::string directory_;
  int descriptor_;
  uint64_t size_ = 0;
};

}  // namespace riffle
