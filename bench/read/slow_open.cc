#include "bench/read/slow_open.h"

// The C library's <fcntl.h> may define open() inline.
#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>
#include <thread>

namespace riffle::bench {
namespace {

std::atomic<std::chrono::microseconds> open_delay;
std::atomic<uint64_t> delayed;

}  // namespace

void delay_opens(std::chrono::microseconds delay) { open_delay = delay; }

uint64_t delayed_opens() { return delayed; }

extern "C" [[gnu::visibility("default")]] int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const unsigned mode = has_mode ? va_arg(rest, unsigned) : 0;
  va_end(rest);
  if (const std::chrono::microseconds delay = open_delay; delay.count() > 0) {
    ++delayed;
    std::this_thread::sleep_for(delay);
  }
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

}  // namespace riffle::bench
