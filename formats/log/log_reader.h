// Reads frames of one log and checks them. Damage is reported with its step, file and offset.
#pragma once

#include <string>
#include <vector>

#include "formats/io/file_system.h"
#include "formats/log/log_entry.h"
#include "formats/schema/schema.h"

namespace riffle {

// Safe to share between threads. Holds no descriptor itself: `file`, which must outlive it, may
// open and close one as it likes.
class LogReader {
 public:
  LogReader(const LogAddress& address, const LogEntry& entry, const ReadableFile& file);

  const LogEntry& entry() const { return entry_; }

  // Reads bytes as they are: several frames at once, for example.
  void read(uint64_t offset, MutableBytes into) const;
  // The payload of a frame that was read from `offset`.
  Bytes check_frame(uint64_t offset, Bytes frame) const;
  // The two together.
  Buffer read_frame(Extent frame) const;

  FooterPage read_footer_page(Extent frame) const;
  // Every run, in order, checked against the manifest's totals and the schema.
  std::vector<Run> read_runs(const KeyedSchema& schema) const;

  [[noreturn]] void damaged(uint64_t offset, std::string_view why) const;

  // Runs a decoder, and adds the step, file and offset to its failure.
  template <typename Decode>
  auto decoding(uint64_t offset, Decode decode) const {
    try {
      return decode();
    } catch (const Error& error) {
      rethrow_at(offset, error);
    }
  }

 private:
  [[noreturn]] void rethrow_at(uint64_t offset, const Error& error) const;

  const ReadableFile* file_;
  std::string name_;
  uint64_t salt_;
  LogEntry entry_;
};

}  // namespace riffle
