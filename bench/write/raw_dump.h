// The limit: each rank's records go to a file as they are.
#pragma once

#include "bench/harness/descriptor.h"
#include "bench/write/contender.h"
#include "formats/io/file_system.h"

namespace riffle::bench {

enum class DumpMode {
  plain,       // write, then fsync
  write_back,  // the same, but each piece is sent on to the disk at once
  direct,      // queued writes from the caller's memory, past the page cache
};

// A file that is written from front to back.
class DumpFile {
 public:
  static constexpr size_t kPiece = kMiB;

  DumpFile(FileSystem& files, const std::string& path, DumpMode mode);

  // The bytes must stay as they are until wait() says that they are written.
  void append(Bytes bytes);
  // Waits until at most this many of the latest pieces are still being written.
  void wait(size_t pieces = 0);
  void sync();

 private:
  std::string path_;
  std::optional<Descriptor> plain_;
  std::unique_ptr<WritableFile> file_;
  uint64_t size_ = 0;
  size_t queued_ = 0;
};

class RawDump : public WriteContender {
 public:
  RawDump(const WriteSetting& setting, DumpMode mode) : WriteContender(setting), mode_(mode) {}

  void begin_step(int64_t step, size_t count) override;
  void append(size_t first, size_t count) override;
  void end_step() override;
  Digest read_back(int64_t step) override;

 protected:
  std::unique_ptr<FileSystem> files_ = posix_file_system();

 private:
  DumpMode mode_;
  std::optional<DumpFile> file_;
};

// Calls visit with each piece of a file of packed records, in order.
void for_each_piece(const std::string& path, const KeyedSchema& schema,
                    const std::function<void(Bytes)>& visit);

}  // namespace riffle::bench
