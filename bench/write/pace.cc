#include "bench/write/pace.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <climits>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

namespace riffle::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint64_t kCacheBytes = uint64_t{32} << 20;

class Pace {
 public:
  Pace(const std::string& directory, uint64_t bytes_per_second)
      : prefix_(std::filesystem::canonical(directory) / ""), bytes_per_second_(bytes_per_second) {}

  // Looking a path up takes some 30 microseconds, which would count against a contender's time.
  bool covers(int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return false;
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = files_.try_emplace({status.st_dev, status.st_ino});
    if (is_new) known->second = lies_within(descriptor);
    return known->second;
  }

  // The bytes began to drain at `start`, or when those before them had.
  void add(uint64_t bytes, Clock::time_point start) {
    std::unique_lock lock(mutex_);
    bytes_ += bytes;
    const Clock::time_point drained = empty_at_ = std::max(empty_at_, start) + time_for(bytes);
    lock.unlock();
    std::this_thread::sleep_until(drained - time_for(kCacheBytes));
  }

  void finish() {
    std::unique_lock lock(mutex_);
    const Clock::time_point drained = empty_at_;
    lock.unlock();
    std::this_thread::sleep_until(drained);
  }

  uint64_t bytes() const { return bytes_; }

 private:
  bool lies_within(int descriptor) const {
    std::array<char, PATH_MAX> path;
    const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
    const ssize_t size = readlink(link.c_str(), path.data(), path.size());
    return size > 0 && std::string_view(path.data(), size).starts_with(prefix_);
  }

  Clock::duration time_for(uint64_t bytes) const {
    return std::chrono::duration_cast<Clock::duration>(
        std::chrono::duration<double>(static_cast<double>(bytes) / bytes_per_second_));
  }

  std::string prefix_;
  double bytes_per_second_;
  std::mutex mutex_;
  // tmpfs does not give an inode's number to a later file.
  std::map<std::pair<dev_t, ino_t>, bool> files_;
  Clock::time_point empty_at_;
  std::atomic<uint64_t> bytes_ = 0;
};

// Never destroyed, since libraries write while the process exits.
Pace* pace = nullptr;

template <typename... Arguments>
ssize_t paced_write(long call, int descriptor, Arguments... arguments) {
  const Clock::time_point start = Clock::now();
  const ssize_t written = syscall(call, descriptor, arguments...);
  if (written > 0 && pace != nullptr && pace->covers(descriptor)) pace->add(written, start);
  return written;
}

int paced_sync(long call, int descriptor) {
  if (pace != nullptr && pace->covers(descriptor)) pace->finish();
  return static_cast<int>(syscall(call, descriptor));
}

}  // namespace

void pace_writes(const std::string& directory, uint64_t bytes_per_second) {
  pace = new Pace(directory, bytes_per_second);
}

void finish_paced_writes() {
  if (pace != nullptr) pace->finish();
}

uint64_t paced_bytes() { return pace != nullptr ? pace->bytes() : 0; }

}  // namespace riffle::bench

using riffle::bench::paced_sync;
using riffle::bench::paced_write;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

ssize_t write(int file, const void* data, size_t size) {
  return paced_write(SYS_write, file, data, size);
}

ssize_t writev(int file, const iovec* pieces, int count) {
  return paced_write(SYS_writev, file, pieces, count);
}

ssize_t pwrite(int file, const void* data, size_t size, off_t offset) {
  return paced_write(SYS_pwrite64, file, data, size, offset);
}

ssize_t pwrite64(int file, const void* data, size_t size, off64_t offset) {
  return pwrite(file, data, size, offset);
}

ssize_t pwritev(int file, const iovec* pieces, int count, off_t offset) {
  return paced_write(SYS_pwritev, file, pieces, count, offset, off_t{0});
}

int fsync(int file) { return paced_sync(SYS_fsync, file); }

int fdatasync(int file) { return paced_sync(SYS_fdatasync, file); }
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
