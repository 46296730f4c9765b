// The lines of a text file as editors and spreadsheets save it: UTF-8 or UTF-16, with or without a
// byte order mark, and with any line ends.
#pragma once

#include <string>
#include <string_view>

#include "apps/riffle/lists/unicode.h"
#include "formats/base/error.h"

namespace riffle::lists {

class LineReader {
 public:
  // Room for ten million IDs on one line.
  static constexpr size_t kLongestLine = size_t{256} << 20;

  LineReader(std::string name, ByteSource bytes);
  static LineReader of_file(const std::string& path);  // "-" is standard input
  static LineReader of_text(std::string name, std::string_view text);

  // Gives the next line as UTF-8, without its end. False when there are no more.
  bool next(std::string& line);
  size_t line_number() const { return line_number_; }

  template <typename... Parts>
  [[noreturn]] void fail_at(size_t line, const Parts&... parts) const {
    fail(RIFFLE_IO_ERROR, name_, ", line ", line, ": ", parts...);
  }

  // What the user should hear about how the file was understood: a line for each guess.
  void note(size_t line, std::string_view guess) {
    notes_ += concat(name_, ", line ", line, ": ", guess, '\n');
  }
  void note(std::string_view remark) { notes_ += concat(name_, ": ", remark, '\n'); }
  const std::string& notes() const { return notes_; }

 private:
  bool refill();

  std::string name_;
  TextSource source_;
  std::string notes_;
  std::string text_;
  size_t position_ = 0;
  size_t line_number_ = 0;
  bool after_return_ = false;
};

}  // namespace riffle::lists
