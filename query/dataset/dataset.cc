#include "query/dataset/dataset.h"

#include <sys/resource.h>

#include "formats/dataset/bounds_file.h"
#include "query/dataset/damage.h"

namespace riffle {
namespace {

// A larger window is no faster, and its rows are numbered in 32 bits.
constexpr size_t kLargestWindow = 1024 * kMiB;
constexpr size_t kLargestBatch = 2 * kMiB;
constexpr size_t kOpeners = 32;

size_t memory_of(const Values& values) {
  size_t size = 0;
  for (const Value& value : values.all()) {
    size += sizeof(Value) + value.name.size() + value.bytes().size();
  }
  return size;
}

size_t memory_of(const Manifest& manifest) {
  return manifest.logs.size() * (sizeof(LogEntry) + manifest.indexes.size() * sizeof(RunTotals)) +
         manifest.schema.fields().size() * sizeof(Field) + memory_of(manifest.facts) +
         memory_of(manifest.attributes) + memory_of(manifest.dataset_attributes);
}

}  // namespace

size_t ReadOptions::default_open_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return 16;
  rlim_t in_use = 0;
  // Without /proc, the pool learns of a shortage when it meets one.
  ignore_failure([&] { in_use = posix_file_system()->list("/proc/self/fd").size(); });
  return std::clamp<rlim_t>((limit.rlim_cur - std::min(limit.rlim_cur, in_use)) / 2, 1, 512);
}

ReadOptions ReadOptions::from(const Options& options) {
  ReadOptions read;
  read.memory = options.size("memory", read.memory, kLeastMemory);
  read.threads = options.integer("threads", static_cast<int64_t>(read.threads), 1, 4096);
  read.open_files =
      options.integer("open_files", static_cast<int64_t>(read.open_files), 1, 1 << 20);
  read.plan = PlanChoice(options.choice("plan", {"auto", "index", "scan"}));
  return read;
}

ReaderMemory::ReaderMemory(size_t memory, size_t threads)
    : cache(memory / 4),
      window(std::min(memory / 2, kLargestWindow)),
      columns(std::min(memory / 16, kLargestBatch)),
      pinned(memory / 16),
      footers(memory / 32),
      targets(memory / 32),
      threads(std::clamp<size_t>(std::max<size_t>(memory / 16 / kReadSize, 2), 1, threads)) {}

Dataset::Dataset(const std::string& path, const ReadOptions& options, FileSystem* files)
    : own_files_(files != nullptr ? nullptr : posix_file_system()),
      directory_(files != nullptr ? *files : *own_files_,
                 files != nullptr ? path : absolute_path(path)),
      files_(directory_, options.open_files),
      catalog_(std::make_shared<const Catalog>(read_catalog(counters_))),
      schema_(catalog_->schema),
      plan_(options.plan),
      workers_(options.threads),
      openers_(options.threads == 1 ? 1 : kOpeners, kOpeners),
      memory_(options.memory, workers_.threads()),
      cache_(memory_.cache),
      buffers_(options.memory - memory_.cache) {}

template <typename Read>
auto Dataset::read_metadata(IoCounters& counters, Read read) {
  const auto files = counting_file_system(directory_.files(), counters);
  const DatasetDirectory counted(*files, directory_.path());
  std::optional<decltype(read(counted))> result;
  files_.with_descriptor([&] { result = read(counted); });
  return std::move(*result);
}

template <typename Read>
auto Dataset::read_of_step(const StepId& id, IoCounters& counters, Read read) {
  try {
    return read_metadata(counters, read);
  } catch (const Error&) {
    check_listed(id, counters);
    throw;
  }
}

Catalog Dataset::read_catalog(IoCounters& counters) {
  return read_metadata(counters,
                       [](const DatasetDirectory& directory) { return directory.read_catalog(); });
}

void Dataset::for_each_task(size_t tasks, FunctionRef<void(size_t, size_t)> work) const {
  std::atomic<size_t> next = 0;
  workers_.for_each(std::min(memory_.threads, tasks), [&](size_t thread) {
    for (size_t task = next++; task < tasks; task = next++) work(task, thread);
  });
}

std::shared_ptr<const Catalog> Dataset::catalog() const {
  const std::lock_guard lock(catalog_mutex_);
  return catalog_;
}

void Dataset::refresh() {
  // One at a time, so that an older catalog never replaces a newer one.
  const std::lock_guard refreshing(refresh_mutex_);
  auto catalog = std::make_shared<const Catalog>(read_catalog(counters_));
  if (const std::string difference = schema_.difference(catalog->schema); !difference.empty()) {
    fail(RIFFLE_MISMATCH, directory_.path(), " was overwritten with other records (", difference,
         "); open it again");
  }
  files_.close_unlisted(*catalog);
  const std::lock_guard lock(catalog_mutex_);
  catalog_ = std::move(catalog);
}

std::shared_ptr<const Manifest> Dataset::manifest(const Catalog& catalog, const CatalogEntry& entry,
                                                  IoCounters& counters) {
  const auto read_file = [&] {
    return read_of_step(entry.id, counters, [&](const DatasetDirectory& directory) {
      return directory.read_manifest_file(entry.id);
    });
  };
  const auto load = [&] {
    if (!entry.id.is_bundled) return directory_.manifest_in(read_file(), catalog, entry);
    const auto file = cache_.get({entry.id.home(), Cached::bundle, {}, 0}, read_file,
                                 [](const ManifestFile& read) { return read.bytes().size(); });
    return directory_.manifest_in(*file, catalog, entry);
  };
  return cache_.get({entry.id, Cached::manifest, {}, 0}, load,
                    [](const Manifest& manifest) { return memory_of(manifest); });
}

std::shared_ptr<const ZoneMap> Dataset::log_bounds(const Manifest& manifest, size_t field,
                                                   IoCounters& counters) {
  const auto load = [&] {
    return read_of_step(manifest.id, counters, [&](const DatasetDirectory& directory) {
      return read_log_bounds(directory, manifest, field);
    });
  };
  return cache_.get({manifest.id, Cached::log_bounds, {}, static_cast<uint32_t>(field)}, load,
                    [](const ZoneMap& map) { return map.bytes().size(); });
}

void Dataset::check_listed(const StepId& id, IoCounters& counters) {
  try {
    if (read_catalog(counters).lists(id)) return;
  } catch (const Error& error) {
    // A damaged catalog says nothing of the step. One that is out of reach must fail the query, or
    // the files of a step that was dropped would pass for damaged.
    if (error.status() != RIFFLE_NOT_FOUND) {
      if (is_damage(error)) return;
      throw;
    }
  }
  fail(RIFFLE_STALE, "step ", id.step, " of ", directory_.path(),
       " has been replaced or dropped; refresh the dataset and ask again");
}

}  // namespace riffle
