// What identifies a log, and what its step's manifest says about it.
#pragma once

#include <array>
#include <string>

#include "formats/base/checksum.h"
#include "formats/log/log_place.h"

namespace riffle {

// Within these, no sum of counts and no offset in a shared file can overflow.
constexpr size_t kMostRanks = size_t{1} << 20;
constexpr uint64_t kLargestLog = uint64_t{1} << 42;  // in bytes, and in entries of one kind

// One attempt at writing a step. The attempt is random, so a rewrite never touches live files.
struct StepId {
  int64_t step = 0;
  uint64_t attempt = 0;
  // Whether it is in a bundle: steps of one attempt, which share a directory, logs and a commit.
  bool is_bundled = false;

  // What names its directory.
  StepId home() const { return is_bundled ? StepId{0, attempt, true} : *this; }
  auto operator<=>(const StepId&) const = default;  // NOLINT(modernize-use-nullptr)
};

// All of a log's runs of one kind.
struct RunTotals {
  uint64_t count = 0;
  KeyRange keys = KeyRange::none();

  void add(const Run& run) {
    count += run.count;
    keys.include(run.keys);
  }
  bool operator==(const RunTotals&) const = default;
};

struct LogEntry {
  LogPlace place;
  uint64_t size = 0;         // 0 if the rank wrote nothing; its file may then not exist
  uint64_t footer_size = 0;  // of the last footer page, which ends the log
  std::array<RunTotals, kKindsInManifest> totals;

  Extent footer() const { return {size - footer_size, footer_size}; }
  const RunTotals& of(RunKind kind) const { return totals[static_cast<size_t>(kind)]; }
  // At least as many as it holds with these keys.
  uint64_t records_within(KeyRange keys) const {
    uint64_t records = 0;
    for (const RunKind kind : {RunKind::source, RunKind::owned, RunKind::unrouted}) {
      if (of(kind).keys.overlaps(keys)) records += of(kind).count;
    }
    return records;
  }
  void count_in(const Run& run) {
    if (const auto kind = static_cast<size_t>(run.kind); kind < totals.size())
      totals[kind].add(run);
  }
};

struct LogAddress {
  StepId step;
  uint32_t number = 0;
  LogPlace place;
  std::string path;  // of its file

  uint64_t salt() const { return log_salt(step.attempt, number) + place.base; }
};

}  // namespace riffle
