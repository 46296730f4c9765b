// The options of riffle_writer_open, checked and typed.
#pragma once

#include <optional>

#include "formats/base/options.h"
#include "formats/dataset/dataset_writer.h"
#include "libindex/record_run_builder.h"

namespace riffle {

// No option gives `sorted`; see OpenRequest.
enum class Placement { pointer, records_inline, hybrid, sorted };
enum class RouteChoice { automatic, direct, node };

std::string_view placement_name(Placement placement);

struct WriterOptions {
  KeyedSchema schema;
  Placement placement = Placement::pointer;
  // The keys whose records travel: a range, or the highest share of each round's.
  KeyRange hot_range = KeyRange::none();
  std::optional<double> hot_share;
  uint64_t memory = 0;
  RecordStorage storage;
  size_t threads = 1;
  double stall = 1;
  IfExists if_exists = IfExists::error;
  std::optional<int64_t> resume_after;
  RouteChoice route = RouteChoice::automatic;
  uint32_t ranks_per_node = 0;  // 0: detect
  uint32_t ranks_per_file = 1;
  WriteMode io = WriteMode::automatic;
  std::string stage;  // empty for none
  std::optional<uint64_t> stage_size;
  size_t steps_per_commit = 1;

  static WriterOptions parse(const Schema& schema, const Options& options);
  // Changes to placement `sorted`, with records that are stored like this.
  void make_sorted(const RecordStorage& of_copy);

  bool sends_pointers() const {
    return placement == Placement::pointer || placement == Placement::hybrid;
  }
  bool sends_records() const { return placement != Placement::pointer; }
  // The field that further indexes carry, and that pointers do; or null.
  const Field* weight() const {
    return storage.weight ? &schema.fields()[*storage.weight] : nullptr;
  }
  const Field* pointer_weight() const { return sends_pointers() ? weight() : nullptr; }
  // Hot records are fetched whole and a few at a time, which columns would make many reads of.
  Layout layout_of(RunKind kind) const {
    return placement == Placement::hybrid && kind == RunKind::owned ? Layout::rows : storage.layout;
  }
};

// Checks the options, and applies the RIFFLE_<NAME> variables to them. A sorted copy takes only
// those that describe the machine.
Options with_environment(const Schema& schema, Options options, bool is_sorted_copy = false);

}  // namespace riffle
