// Room on disk for what a query cannot keep in memory.
#pragma once

#include <string>

#include "formats/base/bytes.h"

namespace riffle {

// It lies in $TMPDIR, or else /tmp, and has no name there, so it is gone however the process ends.
// Threads may read it at once, but not while one appends.
class TemporaryFile {
 public:
  TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  // Returns where the bytes start.
  uint64_t append(Bytes bytes);
  // Of bytes that were appended.
  void read(uint64_t offset, MutableBytes into) const;

 private:
  [[noreturn]] void fail_to(std::string_view action, int code) const;

  std::string directory_;
  int descriptor_;
  uint64_t size_ = 0;
};

}  // namespace riffle
