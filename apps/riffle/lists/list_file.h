// The lines of a text file as editors and spreadsheets save it: UTF-8 or UTF-16, with or without a
// byte order mark, and with any line ends.
#pragma once

#include <string>
#include <string_view>

#include "formats/base/error.h"

namespace riffle::lists {

class ListFile {
 public:
  ListFile(std::string name, std::string bytes);
  static ListFile of_file(const std::string& path);  // "-" is standard input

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
  std::string name_;
  std::string notes_;
  std::string text_;  // UTF-8, with a NUL in place of what is not text
  size_t position_ = 0;
  size_t line_number_ = 0;
};

}  // namespace riffle::lists
