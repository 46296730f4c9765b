#include "bench/harness/machine.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "bench/harness/descriptor.h"

namespace riffle::bench {
namespace {

namespace fs = std::filesystem;

// A line of /proc/self/status, in bytes.
uint64_t status_bytes(const std::string& name) {
  Buffer buffer(16 * kKiB);
  const Bytes read = Descriptor("/proc/self/status", O_RDONLY).read(0, buffer);
  const std::string status(read.begin(), read.end());
  return std::stoull(status.substr(status.find(name + ":") + name.size() + 1)) * kKiB;
}

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

}  // namespace

void make_directories(const std::string& path) { fs::create_directories(path); }

bool exists(const std::string& path) { return fs::exists(path); }

void rename_path(const std::string& from, const std::string& to) { fs::rename(from, to); }

void remove_tree(const std::string& path) { fs::remove_all(path); }

std::vector<std::string> entries_of(const std::string& directory) {
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

uint64_t tree_size(const std::string& path) {
  uint64_t size = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) size += entry.file_size();
  }
  return size;
}

void sync_path(const std::string& path) { Descriptor(path, O_RDONLY).sync(); }

void sync_tree(const std::string& path) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    sync_path(entry.path());
  }
  sync_path(path);
}

void sync_file_system(const std::string& path) { syncfs(Descriptor(path, O_RDONLY).get()); }

void evict(const std::string& path) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    posix_fadvise(Descriptor(entry.path(), O_RDONLY).get(), 0, 0, POSIX_FADV_DONTNEED);
  }
}

void touch_free_pages(uint64_t bytes) {
  // A file in memory, since its pages do not count towards this process's peak.
  const int file = memfd_create("touch", MFD_CLOEXEC);
  const Buffer chunk(64 * kKiB);
  for (uint64_t done = 0; done < bytes; done += chunk.size()) {
    if (write(file, chunk.data(), chunk.size()) < 0) break;
  }
  close(file);
}

double seconds_of_other_threads() {
  const double own = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  return seconds_on(CLOCK_PROCESS_CPUTIME_ID) - own;
}

PeakMemory::PeakMemory() {
  malloc_trim(0);
  constexpr std::string_view kResetPeak = "5";
  Descriptor("/proc/self/clear_refs", O_WRONLY).write(bytes_of(kResetPeak));
  resident_at_start_ = status_bytes("VmRSS");
}

uint64_t PeakMemory::bytes() const {
  return std::max(status_bytes("VmHWM"), resident_at_start_) - resident_at_start_;
}

}  // namespace riffle::bench
