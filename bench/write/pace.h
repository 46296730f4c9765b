// Storage of a set speed, for every contender alike. The program defines write(), fsync() and their
// kin itself, so that every library calls these. They model the client of a parallel file system:
// a write returns once it is in a small cache, which drains at the pace, and a sync waits for that.
#pragma once

#include <cstdint>
#include <string>

namespace riffle::bench {

// Paces this process's writes to files below `directory`. It is called before any thread writes.
void pace_writes(const std::string& directory, uint64_t bytes_per_second);

// Waits until the cache is empty.
void finish_paced_writes();

// The bytes that have been paced so far.
uint64_t paced_bytes();

}  // namespace riffle::bench
