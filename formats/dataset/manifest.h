// A step's manifest: its logs, and enough about each that a query opens only those it needs.
#pragma once

#include <array>
#include <vector>

#include "formats/base/named_parts.h"
#include "formats/dataset/sealed_file.h"
#include "formats/log/log_reader.h"
#include "formats/schema/schema.h"
#include "formats/schema/values.h"

namespace riffle {

constexpr size_t kMostIndexes = 16;

// A further range index, which has an entry for each record of its step.
struct FieldIndex {
  uint32_t field = 0;
  std::vector<RunTotals> logs;  // of its runs in each
};

// What it takes to commit a step in place of the job that staged it.
struct Succession {
  uint64_t follows = 0;  // the sequence of the step that must be committed before it
  std::optional<int64_t> resume_after;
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
  uint32_t version = kFormatVersion;
  // The field that pointers and further indexes carry, and that runs which hold each key once have
  // the sums of.
  std::optional<size_t> weight;
  std::vector<FieldIndex> indexes;  // by ascending field
  bool has_bounds = false;          // see bounds_file.h

  // Copied from the catalog, so that it can be rebuilt. Later commits have higher sequences.
  uint64_t writer = 0;
  uint64_t sequence = 0;
  KeyedSchema schema;
  Values dataset_attributes;  // in a bundle, only if they differ from those of the step before
  std::optional<Succession> succession;

  uint64_t count_of(RunKind kind) const;
  // Null if the field has no further index.
  const FieldIndex* index_of(size_t field) const;
  // Every run of a log, checked against what this says of it.
  std::vector<Run> read_runs(uint32_t log, const LogReader& reader) const;
  // From the least key of any record to the greatest.
  KeyRange keys() const;
  // Whether pointers, owned and unrouted records add up, so that each record is reached one way,
  // and each further index has them all.
  bool adds_up() const;
  // All that riffle_step_info gives: the facts, and what follows from the logs.
  Values info() const;

  // The whole file; see sealed_file.h.
  Buffer encode() const;
  static Manifest decode(Bytes file);
};

}  // namespace riffle
