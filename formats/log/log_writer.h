// Appends frames and runs to one log, and ends it with its footer.
//
// Frames collect in a ring of chunks, and a full chunk is written at once. If the file queues, that
// happens in the background and the bytes bypass the processor's caches; otherwise the ring is one
// small chunk that stays in them. A rank with nothing to write creates no file.
#pragma once

#include <memory>
#include <string>

#include "formats/base/checksum.h"
#include "formats/io/file_system.h"
#include "formats/log/log_entry.h"

namespace riffle {

class LogWriter {
 public:
  static constexpr size_t kLeastMemory = 256 * kKiB;

  // `memory` is aligned to WritableFile::kAlignment, and outlives the writer.
  LogWriter(FileSystem& files, const LogAddress& address, WriteMode mode, MutableBytes memory);

  uint64_t size() const { return size_; }
  uint32_t run_count() const { return run_count_; }

  void append_frame(Bytes payload) { append_frame(payload, hash_bytes(payload)); }
  void append_frame(Bytes payload, uint64_t payload_hash);

  // Ends a run whose blocks, and zone maps or target table, were just written. `sums` may be empty.
  // Returns the run with first_block and the places of all but its blocks set.
  Run end_run(Run run, Bytes sums, Bytes block_index);

  // Writes the footer, and makes the log durable.
  const LogEntry& finish();

 private:
  void create_file();
  void append(Bytes bytes);
  void write_footer_page();
  void start_write(Bytes bytes);
  void write_chunk();
  void finish_oldest_write();
  void write_now(uint64_t offset, Bytes bytes);

  FileSystem& files_;
  std::string path_;
  WriteMode mode_;
  uint64_t salt_;
  LogEntry entry_;
  FooterPage page_;
  uint32_t run_count_ = 0;
  uint32_t record_blocks_ = 0;

  uint8_t* ring_;
  size_t chunk_size_;
  size_t ring_size_;
  // Offsets in the log: finished_ <= started_ <= size_ < started_ + chunk_size_.
  uint64_t finished_ = 0;
  uint64_t started_ = 0;
  uint64_t size_ = 0;
  uint8_t* chunk_;  // where started_ lies in the ring
  std::unique_ptr<WritableFile> file_;
};

}  // namespace riffle
