// Bytes on their way to a file descriptor, with every failure reported.
#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace riffle::exporting {

// The reader has gone, as `head` does. Thrown only where SIGPIPE is ignored.
class ClosedPipe : public std::exception {};

// Whatever has not been flushed when the stream is destroyed is dropped.
class OutputStream {
 public:
  OutputStream(int descriptor, std::string name);
  static OutputStream standard_output();

  void write(std::string_view bytes);
  void flush();

  // Flushes, and moves to the start of the file.
  void rewind();

 private:
  void send(std::string_view bytes);

  int descriptor_;
  std::string name_;
  std::string buffer_;
};

}  // namespace riffle::exporting
