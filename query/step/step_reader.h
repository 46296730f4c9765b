// Gives one execution a step's manifest, logs, runs and indexes, through the shared caches.
// Reading is counted, and fails with RIFFLE_STALE where the step has been replaced or dropped.
#pragma once

#include "libindex/run_reader.h"
#include "query/step/pooled_log.h"

namespace riffle {

// A run and where it is. Valid for as long as the StepReader that it came from.
struct RunRef {
  Target id;
  const Run* run = nullptr;

  const Run* operator->() const { return run; }
  // One of its blocks of records, as the ID index names it.
  Target block(size_t number) const {
    return {id.log, static_cast<uint32_t>(run->first_block + number)};
  }
};

// The keys of one block and, if they were asked for, its weights.
struct BlockKeys {
  std::vector<Key> keys;
  Buffer weights;
};

// Safe to share between threads.
class StepReader {
 public:
  // `entry` is in the query's catalog, and `execution` outlives the reader. Returns null if the
  // manifest is damaged and the query skips damage.
  static std::unique_ptr<StepReader> open(Execution& execution, const CatalogEntry& entry);
  StepReader(Execution& execution, const CatalogEntry& entry,
             std::shared_ptr<const Manifest> manifest);

  Execution& execution() const { return execution_; }
  Dataset& dataset() const { return execution_.dataset(); }
  const KeyedSchema& schema() const { return execution_.schema(); }
  const CatalogEntry& entry() const { return entry_; }
  const Manifest& manifest() const { return *manifest_; }

  // These fail with RIFFLE_DAMAGED for a log that the manifest lacks.
  PooledLog& pooled_log(uint32_t log);
  const LogReader& log(uint32_t log);
  const std::vector<Run>& runs(uint32_t log);

  // Visits the runs of these kinds whose keys overlap `keys`, in the order of their ids. It opens
  // only logs that have some and are wanted. Returns false if it skipped a damaged log.
  bool for_each_run(
      std::initializer_list<RunKind> kinds, KeyRange keys, FunctionRef<void(RunRef)> visit,
      FunctionRef<bool(uint32_t log)> is_wanted = [](uint32_t) { return true; });

  // Hold these briefly: a step can have more indexes than fit in memory.
  std::shared_ptr<const BlockIndex> index(RunRef run);
  std::shared_ptr<const TargetTable> targets(RunRef run);
  std::shared_ptr<const ZoneMap> zone_map(RunRef run, size_t field);
  std::shared_ptr<const BlockSums> block_sums(RunRef run);
  // Of a block of pointers or records. Weights are those of a step that has one.
  std::shared_ptr<const BlockKeys> block_keys(RunRef run, const BlockIndex& index, size_t block,
                                              bool with_weights = false);

  // Counts the blocks of logs and runs that their bounds ruled out. A query may do that many times
  // over, so only the largest number counts.
  void note_skipped(uint64_t blocks);

  // Whether a read has had to wait for a device. Only then are hints worth their system calls.
  bool is_cold() const { return cold_; }
  bool has_cached_index(RunRef run) const {
    return dataset().cache().find(cache_key(Cached::block_index, run.id)) != nullptr;
  }

  // See Execution::attempt.
  bool attempt(Part part, uint64_t lost, FunctionRef<void()> read) const {
    return execution_.attempt(entry_.id.step, part, lost, read);
  }

  size_t held_bytes = 0;  // see hold_small_runs

 private:
  CacheKey cache_key(Cached what, Target run, size_t item = 0) const {
    return {entry_.id, what, run, static_cast<uint32_t>(item)};
  }

  Execution& execution_;
  const CatalogEntry& entry_;
  std::shared_ptr<const Manifest> manifest_;
  std::atomic<bool> cold_ = false;
  std::mutex mutex_;
  uint64_t skipped_ = 0;
  std::unordered_map<uint32_t, std::unique_ptr<PooledLog>> logs_;
};

}  // namespace riffle
