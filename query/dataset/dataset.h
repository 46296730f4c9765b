// An open dataset: its catalog, and the caches, buffers and threads that its queries share.
#pragma once

#include "formats/base/options.h"
#include "formats/log/block_index.h"
#include "formats/log/zone_map.h"
#include "libindex/workers.h"
#include "query/dataset/buffer_pool.h"
#include "query/dataset/file_pool.h"
#include "query/dataset/index_cache.h"

namespace riffle {

// In the order of the option's values.
enum class PlanChoice { automatic, index, scan };

struct ReadOptions {
  static constexpr size_t kLeastMemory = 4 * kMiB;

  size_t memory = 128 * kMiB;
  size_t threads = Workers::default_threads();
  size_t open_files = default_open_files();
  PlanChoice plan = PlanChoice::automatic;

  static size_t default_open_files();
  // Takes memory, threads, open_files and plan. The caller says which names are allowed.
  static ReadOptions from(const Options& options);
};

// How the memory option is divided.
struct ReaderMemory {
  size_t cache;    // a quarter
  size_t window;   // half: the records being put in order
  size_t columns;  // up to a sixteenth: a cursor's batch
  size_t pinned;   // a sixteenth: indexes in use, which the cache may have dropped
  size_t footers;  // a thirty-second: those in use, likewise
  size_t targets;  // a thirty-second: the runs or blocks that an index has named
  size_t threads;  // up to a sixteenth: threads that read at once, with kReadSize each

  ReaderMemory(size_t memory, size_t threads);
};

// Safe to share between threads.
class Dataset {
 public:
  // Reads the catalog. `files` outlives the dataset; without it, the real file system is used.
  Dataset(const std::string& path, const ReadOptions& options, FileSystem* files = nullptr);

  // Reading through it is not counted.
  const DatasetDirectory& directory() const { return directory_; }
  const KeyedSchema& schema() const { return schema_; }
  const ReaderMemory& memory() const { return memory_; }
  const Workers& workers() const { return workers_; }
  // Threads for work that mostly waits, such as opening files on a parallel file system.
  const Workers& openers() const { return openers_; }
  PlanChoice plan() const { return plan_; }
  IoCounters& counters() { return counters_; }
  IndexCache& cache() { return cache_; }
  FilePool& files() { return files_; }
  BufferPool& buffers() { return buffers_; }

  // Calls work(task, thread) for each task. `thread` is below memory().threads, and calls with the
  // same one never overlap.
  void for_each_task(size_t tasks, FunctionRef<void(size_t task, size_t thread)> work) const;

  // As of the latest refresh.
  std::shared_ptr<const Catalog> catalog() const;
  void refresh();

  std::shared_ptr<const Manifest> manifest(const Catalog& catalog, const CatalogEntry& entry,
                                           IoCounters& counters);
  // Of a step that has them: a zone for each log.
  std::shared_ptr<const ZoneMap> log_bounds(const Manifest& manifest, size_t field,
                                            IoCounters& counters);
  // For use after a failure to read a step: fails with RIFFLE_STALE if the catalog on disk no
  // longer lists it.
  void check_listed(const StepId& id, IoCounters& counters);

 private:
  // Reads a file that is no log, through a directory that counts what is read.
  template <typename Read>
  auto read_metadata(IoCounters& counters, Read read);
  // The same for a step's file. Fails with RIFFLE_STALE if the step has gone.
  template <typename Read>
  auto read_of_step(const StepId& id, IoCounters& counters, Read read);
  Catalog read_catalog(IoCounters& counters);

  std::unique_ptr<FileSystem> own_files_;
  DatasetDirectory directory_;
  FilePool files_;
  IoCounters counters_;
  std::mutex refresh_mutex_;
  mutable std::mutex catalog_mutex_;
  std::shared_ptr<const Catalog> catalog_;
  KeyedSchema schema_;
  PlanChoice plan_;
  Workers workers_;
  Workers openers_;
  ReaderMemory memory_;
  IndexCache cache_;
  BufferPool buffers_;
};

}  // namespace riffle
