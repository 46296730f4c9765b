// An open file, for the contenders that make their own system calls.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "formats/base/bytes.h"

namespace riffle::bench {

class Descriptor {
 public:
  Descriptor(std::string path, int flags)
      : path_(std::move(path)), number_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
    checked(number_, "open");
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(number_); }

  int get() const { return number_; }
  uint64_t size() const { return checked(lseek(number_, 0, SEEK_END), "examine"); }
  void sync() const { checked(fsync(number_), "sync"); }

  void write(Bytes bytes) const {
    while (!bytes.empty()) {
      bytes = bytes.subspan(checked(::write(number_, bytes.data(), bytes.size()), "write"));
    }
  }

  // Returns the part that was filled, which is shorter only where the file ends.
  MutableBytes read(uint64_t offset, MutableBytes into) const {
    size_t done = 0;
    while (done < into.size()) {
      const size_t count =
          checked(pread(number_, &into[done], into.size() - done, offset + done), "read");
      if (count == 0) break;
      done += count;
    }
    return into.first(done);
  }

 private:
  uint64_t checked(int64_t result, const char* action) const {
    if (result < 0) fail_with_errno(errno, action, path_);
    return result;
  }

  std::string path_;
  int number_;
};

}  // namespace riffle::bench
