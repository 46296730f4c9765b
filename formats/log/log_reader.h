// Reads frames of one log and checks them. Damage is reported with its step, file and offset.
#pragma once

#include <string>
#include <vector>

#include "formats/dataset/dataset_directory.h"

namespace riffle {

// Safe to share between threads. Holds no descriptor itself: `file`, which must outlive it, may
// open and close one as it likes.
class LogReader {
 public:
  LogReader(const DatasetDirectory& directory, const StepId& step, uint32_t log,
            const LogEntry& entry, const ReadableFile& file);

  const LogEntry& entry() const { return entry_; }

  // Reads bytes as they are: several frames at once, for example.
  void read(uint64_t offset, MutableBytes into) const;
  // The payload of a frame that was read from `offset`.
  Bytes check_frame(uint64_t offset, Bytes frame) const;
  // The two together.
  Buffer read_frame(Extent frame) const;

  FooterPage read_footer_page(Extent frame) const;
  // Every run, in order, checked against the manifest's totals and the layout.
  std::vector<Run> read_runs(const Layout& layout) const;

  [[noreturn]] void damaged(uint64_t offset, std::string_view why) const;

  // Runs a decoder, and adds the place to what it has to complain of.
  template <typename Decode>
  auto decoding(uint64_t offset, Decode decode) const {
    try {
      return decode();
    } catch (const Error& error) {
      blame(offset, error);
    }
  }

 private:
  [[noreturn]] void blame(uint64_t offset, const Error& error) const;

  const ReadableFile* file_;
  std::string name_;
  uint64_t salt_;
  LogEntry entry_;
};

}  // namespace riffle
