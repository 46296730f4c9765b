// Where the write benchmarks leave their output, and the read benchmarks find it.
#pragma once

#include "bench/harness/machine.h"
#include "formats/base/error.h"

namespace riffle::bench {

constexpr int64_t kWarmUpStep = 0;
constexpr int64_t kTimedStep = 1;

// A directory for each contender. The programs delete nothing with any other name.
inline std::string output_of(const std::string& directory, std::string_view contender) {
  return concat(directory, "/", contender, ".bench");
}

// Followed by a rank, this names that rank's part of a step.
inline std::string part_prefix(const std::string& output, int64_t step) {
  return concat(output, "/step", step, ".rank");
}

inline std::vector<std::string> timed_parts(const std::string& output) {
  std::vector<std::string> parts = entries_of(output);
  std::erase_if(parts, [prefix = part_prefix(output, kTimedStep)](const std::string& path) {
    return !path.starts_with(prefix);
  });
  return parts;
}

}  // namespace riffle::bench
