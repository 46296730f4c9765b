// A step's manifest: its logs, and enough about each that a query opens only those it needs.
#pragma once

#include <array>
#include <vector>

#include "formats/log/log_place.h"
#include "formats/schema/schema.h"
#include "formats/schema/values.h"

namespace riffle {

// Within these, no sum of counts and no offset in a shared file can overflow.
constexpr size_t kMostRanks = size_t{1} << 20;
constexpr uint64_t kLargestLog = uint64_t{1} << 42;  // in bytes, and in entries of one kind

// One attempt at writing a step. The attempt is random, so a rewrite never touches live files.
struct StepId {
  int64_t step = 0;
  uint64_t attempt = 0;

  auto operator<=>(const StepId&) const = default;
};

// All of a log's runs of one kind.
struct RunTotals {
  uint64_t count = 0;
  KeyRange keys = KeyRange::none();

  bool operator==(const RunTotals&) const = default;
};

struct LogEntry {
  LogPlace place;
  uint64_t size = 0;         // 0 if the rank wrote nothing; its file may then not exist
  uint64_t footer_size = 0;  // of the last footer page, which ends the log
  std::array<RunTotals, kRunKinds> totals;

  Extent footer() const { return {size - footer_size, footer_size}; }
  const RunTotals& of(RunKind kind) const { return totals[static_cast<size_t>(kind)]; }
  void count_in(const Run& run);
};

struct Manifest {
  StepId id;
  double time = 0;
  uint64_t records = 0;
  // Log i is rank i's. The IDs are divided among as many owners as there are logs.
  std::vector<LogEntry> logs;
  // How the step was written, under the names of riffle_step_info. No answer depends on them.
  Values facts;
  Values attributes;

  // Copied from the catalog, so that it can be rebuilt. Later commits have higher sequences.
  uint64_t writer = 0;
  uint64_t sequence = 0;
  Layout layout;
  Values dataset_attributes;

  uint64_t count_of(RunKind kind) const;
  // Whether pointers, owned and unrouted records add up, so that each record is reached one way.
  bool adds_up() const;
  // All that riffle_step_info gives: the facts, and what follows from the logs.
  Values info() const;

  // The body of the file; see sealed_file.h.
  Buffer encode() const;
  static Manifest decode(Bytes body);
};

}  // namespace riffle
