// Puts the machine's files, page cache and memory counters in a known state between runs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace riffle::bench {

void make_directories(const std::string& path);
bool exists(const std::string& path);
void rename_path(const std::string& from, const std::string& to);
void remove_tree(const std::string& path);
// The paths of what a directory holds, in order.
std::vector<std::string> entries_of(const std::string& directory);

// The bytes of all files below a directory.
uint64_t tree_size(const std::string& path);

// Makes a file or a directory durable.
void sync_path(const std::string& path);
// The same for a directory and all below it.
void sync_tree(const std::string& path);
// Waits until the file system that holds a path has nothing left to write.
void sync_file_system(const std::string& path);
// Drops every file below a directory from the page cache.
void evict(const std::string& path);

// Fills and frees this much page cache. A virtual machine's host may take free pages back, and
// the first contender to need them again would pay for that.
void touch_free_pages(uint64_t bytes);

// The processor time that the process's other threads have taken, including those that have ended.
double seconds_of_other_threads();

// The most memory that the process has had resident since construction, above what it had then.
class PeakMemory {
 public:
  PeakMemory();
  uint64_t bytes() const;
  uint64_t resident_at_start() const { return resident_at_start_; }

 private:
  uint64_t resident_at_start_;
};

}  // namespace riffle::bench
