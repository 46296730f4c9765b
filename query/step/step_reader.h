// Gives one execution a step's manifest, logs, runs and indexes, through the shared caches.
// Reading is counted, and fails with RIFFLE_STALE where the step has been replaced or dropped.
#pragma once

#include <list>
#include <unordered_map>

#include "libindex/run_reader.h"
#include "query/step/pooled_log.h"

namespace riffle {

// A run and where it is. It keeps its log's footer in memory, and must not outlive its StepReader.
struct RunRef {
  Target id;
  const Run* run = nullptr;
  std::shared_ptr<PooledLog> log;

  const Run* operator->() const { return run; }
  const LogReader& reader() const { return log->reader; }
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
  // So many are kept open whatever their footers take, lest a step of a few huge logs be read anew
  // for every count.
  static constexpr size_t kLeastOpenLogs = 4;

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

  // With its runs. For more than a few logs, see log_walk.h. `unread` may hold its footer's bytes.
  std::shared_ptr<PooledLog> open_log(uint32_t log, std::shared_ptr<PooledLog> unread = {});
  std::shared_ptr<PooledLog> unread_log(uint32_t log) {
    return std::make_shared<PooledLog>(execution_, *manifest_, log, cold_);
  }
  bool has_footer(uint32_t log) const {
    return dataset().cache().find(cache_key(Cached::footer, {log, 0})) != nullptr;
  }

  // Hold these briefly: a step can have more indexes than fit in memory.
  std::shared_ptr<const BlockIndex> index(const RunRef& run);
  std::shared_ptr<const TargetTable> targets(const RunRef& run);
  std::shared_ptr<const ZoneMap> zone_map(const RunRef& run, size_t field);
  std::shared_ptr<const BlockSums> block_sums(const RunRef& run);
  // Of a block of pointers or records. Weights are those of a step that has one.
  std::shared_ptr<const BlockKeys> block_keys(const RunRef& run, const BlockIndex& index,
                                              size_t block, bool with_weights = false);

  // Counts the blocks of logs and runs that their bounds ruled out. A query may do that many times
  // over, so only the largest number counts.
  void note_skipped(uint64_t blocks);

  // Only then are hints worth their system calls.
  bool is_cold() const { return cold_.is_cold(); }
  bool has_cached_index(const RunRef& run) const {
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
  Coldness cold_;
  std::mutex mutex_;
  uint64_t skipped_ = 0;
  // The logs opened last, within ReaderMemory::footers.
  std::unordered_map<uint32_t, std::shared_ptr<PooledLog>> logs_;
  std::list<uint32_t> oldest_first_;
  size_t logs_memory_ = 0;
};

}  // namespace riffle
