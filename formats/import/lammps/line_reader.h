// The lines of a plain or gzip text file. Offsets count bytes of the uncompressed text.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace riffle::importing {

class LineReader {
 public:
  static constexpr size_t kLongestLine = size_t{1} << 20;

  explicit LineReader(std::string path);

  // Moves to the first line that starts at or after `offset`, and reads little beyond `end`. A gzip
  // file is decompressed up to there: from its start, if the move is backwards.
  void seek(uint64_t offset, uint64_t end);

  // Gives the next line that starts before that end, without its line feed or a byte order mark. It
  // is valid until the next call.
  bool next(std::string_view& line);

  uint64_t offset() const { return buffer_offset_ + begin_; }  // of the next line
  bool is_gzip() const;
  bool ended_inside_line() const { return ended_inside_line_; }
  bool ended_inside_gzip() const { return ended_inside_gzip_; }

 private:
  bool refill();
  [[noreturn]] void fail_to_read();

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  uint64_t buffer_offset_ = 0;
  size_t begin_ = 0, filled_ = 0;
  uint64_t end_ = UINT64_MAX;
  bool ended_inside_line_ = false;
  bool ended_inside_gzip_ = false;
};

}  // namespace riffle::importing
