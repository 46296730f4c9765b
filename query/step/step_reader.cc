#include "query/step/step_reader.h"

#include <algorithm>
#include <chrono>

namespace riffle {
namespace {

constexpr size_t kLargestHeldRun = 512 * kKiB;

// A read from the system's cache takes less than this.
std::chrono::nanoseconds longest_copy(size_t size) {
  return std::chrono::nanoseconds(30'000 + size / 2);
}

// The most records with these keys that go with a log.
uint64_t records_at_stake(const LogEntry& log, KeyRange keys) {
  uint64_t records = 0;
  for (const RunKind kind : {RunKind::source, RunKind::owned, RunKind::unrouted}) {
    if (log.of(kind).keys.overlaps(keys)) records += log.of(kind).count;
  }
  return records;
}

}  // namespace

// Reads through the pool of descriptors.
class StepReader::Log final : public ReadableFile {
 public:
  Log(StepReader& step, uint32_t number, const LogEntry& entry)
      : reader(step.dataset().directory(), step.entry().id, number, entry, *this),
        step_(step),
        file_(entry.place.file) {}

  uint64_t size() const override {
    return step_.dataset().files().size(step_.entry().id, file_, step_.execution().io());
  }

  // Files are never changed, only removed, so a step that has gone shows here or nowhere.
  size_t read(uint64_t offset, MutableBytes into) const override {
    if (!held.empty() && offset >= held_offset &&
        offset + into.size() <= held_offset + held.size()) {
      std::copy_n(held.data() + (offset - held_offset), into.size(), into.data());
      return into.size();
    }
    Dataset& dataset = step_.dataset();
    IoCounters& io = step_.execution().io();
    try {
      const auto start = std::chrono::steady_clock::now();
      const size_t size = dataset.files().read(step_.entry().id, file_, offset, into, io);
      if (std::chrono::steady_clock::now() - start > longest_copy(size)) step_.cold_ = true;
      return size;
    } catch (const Error&) {
      dataset.check_listed(step_.entry().id, io);
      throw;
    }
  }

  const LogReader reader;
  std::shared_ptr<const std::vector<Run>> runs;  // set once, under the step's mutex
  Buffer held;                                   // a copy of the file from held_offset on
  uint64_t held_offset = 0;

 private:
  StepReader& step_;
  uint32_t file_;
};

std::unique_ptr<StepReader> StepReader::open(Execution& execution, const CatalogEntry& entry) {
  std::shared_ptr<const Manifest> manifest;
  execution.attempt(entry.id.step, Part(), entry.records, [&] {
    manifest = execution.dataset().manifest(*execution.query().catalog, entry, execution.io());
  });
  return manifest ? std::make_unique<StepReader>(execution, entry, std::move(manifest)) : nullptr;
}

StepReader::StepReader(Execution& execution, const CatalogEntry& entry,
                       std::shared_ptr<const Manifest> manifest)
    : execution_(execution), entry_(entry), manifest_(std::move(manifest)) {}

StepReader::~StepReader() = default;

StepReader::Log& StepReader::open_log(uint32_t log) {
  if (log >= manifest_->logs.size()) {
    fail(RIFFLE_DAMAGED, "step ", entry_.id.step, ": ", dataset().directory().step_path(entry_.id),
         " is damaged: an index names log ", log, ", which does not exist");
  }
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Log>& open = logs_[log];
  if (!open) open = std::make_unique<Log>(*this, log, manifest_->logs[log]);
  return *open;
}

const LogReader& StepReader::log(uint32_t log) { return open_log(log).reader; }

const std::vector<Run>& StepReader::runs(uint32_t log) {
  Log& open = open_log(log);
  if (const std::lock_guard lock(mutex_); open.runs) return *open.runs;

  const auto load = [&] {
    std::vector<Run> runs = open.reader.read_runs(layout());
    for (const Run& run : runs) {
      // Windows are sized on this.
      if (holds_records(run.kind) && run.block_rows * layout().record_size() > kReadSize) {
        open.reader.damaged(run.offset, "a run's blocks are impossibly large");
      }
    }
    runs.shrink_to_fit();
    return runs;
  };
  auto runs = dataset().cache().get(cache_key(Cached::footer, {log, 0}), load,
                                    [](const auto& all) { return all.size() * sizeof(Run); });
  const std::lock_guard lock(mutex_);
  if (!open.runs) open.runs = std::move(runs);
  return *open.runs;
}

bool StepReader::for_each_run(std::initializer_list<RunKind> kinds, KeyRange keys,
                              FunctionRef<void(RunRef)> visit) {
  bool complete = true;
  for (uint32_t log = 0; log < manifest_->logs.size(); ++log) {
    const LogEntry& entry = manifest_->logs[log];
    const auto overlaps = [&](RunKind kind) { return entry.of(kind).keys.overlaps(keys); };
    if (std::none_of(kinds.begin(), kinds.end(), overlaps)) continue;

    std::span<const Run> all;
    complete &=
        attempt({log}, records_at_stake(entry, execution_.query().keys), [&] { all = runs(log); });
    for (uint32_t number = 0; number < all.size(); ++number) {
      const Run& run = all[number];
      if (run.keys.overlaps(keys) &&
          std::find(kinds.begin(), kinds.end(), run.kind) != kinds.end()) {
        visit({{log, number}, &run});
      }
    }
  }
  return complete;
}

std::shared_ptr<const BlockIndex> StepReader::index(RunRef run) {
  return dataset().cache().get(
      cache_key(Cached::block_index, run.id),
      [&] { return read_block_index(log(run.id.log), *run.run); },
      [](const BlockIndex& index) { return index.memory(); });
}

std::shared_ptr<const TargetTable> StepReader::targets(RunRef run) {
  return dataset().cache().get(
      cache_key(Cached::targets, run.id), [&] { return read_targets(log(run.id.log), *run.run); },
      [](const TargetTable& table) { return table.stretch_count() * TargetTable::kStretchMemory; });
}

std::shared_ptr<const ZoneMap> StepReader::zone_map(RunRef run, size_t field) {
  return dataset().cache().get(
      cache_key(Cached::zone_map, run.id, field),
      [&] { return read_zone_map(log(run.id.log), *run.run, layout().schema, field); },
      [](const ZoneMap& map) { return map.bytes().size(); });
}

std::shared_ptr<const std::vector<Key>> StepReader::block_keys(RunRef run, const BlockIndex& index,
                                                               size_t block) {
  const auto load = [&] {
    Buffer frame(index.extent(block).size);
    const BlockReader reader(log(run.id.log), *run.run, index, {block, block + 1}, frame);
    std::vector<Key> keys(run->rows_in(block));
    if (holds_records(run->kind)) {
      Buffer scratch;
      extract_keys(layout(), reader.records(block, layout().record_size(), scratch), keys.data());
      ++execution_.data_blocks_read;
    } else {
      reader.pointers(block, keys.data(), nullptr);
    }
    return keys;
  };
  return dataset().cache().get(cache_key(Cached::block_keys, run.id, block), load,
                               [](const auto& keys) { return keys.size() * sizeof(Key); });
}

void StepReader::will_read(uint32_t log, Extent extent) const {
  const LogPlace& place = manifest_->logs[log].place;
  ignore_failure([&] {
    while (extent.size > 0) {
      const Extent piece = place.first_piece(extent);
      dataset().files().will_read(entry_.id, place.file, piece, execution_.io());
      extent = {extent.offset + piece.size, extent.size - piece.size};
    }
  });
}

void StepReader::will_read_indexes(std::span<const RunRef> runs) const {
  for (const RunRef run : runs) {
    if (dataset().cache().find(cache_key(Cached::block_index, run.id))) continue;
    // A table of targets comes just before the index, and is needed with it.
    const uint64_t start = (holds_records(run->kind) ? run->index() : run->side()).offset;
    will_read(run.id.log, {start, run->index().end() - start});
  }
}

void StepReader::hold_small_runs(std::span<const RunRef> runs) {
  for (const RunRef run : runs) {
    const LogEntry& entry = manifest_->logs[run.id.log];
    const Extent piece = entry.place.first_piece({run->offset, run->size()});
    if (run->kind != RunKind::owned || run->count != entry.of(RunKind::owned).count ||
        piece.size != run->size() || piece.size > kLargestHeldRun ||
        held_bytes_ + piece.size > dataset().memory().pinned ||
        dataset().cache().find(cache_key(Cached::block_index, run.id))) {
      continue;
    }
    Log& open = open_log(run.id.log);
    if (!open.held.empty()) continue;
    // What cannot be read now is reported by the read that needs it.
    ignore_failure([&] {
      Buffer bytes(piece.size);
      bytes.resize(open.read(piece.offset, bytes));
      held_bytes_ += bytes.size();
      open.held = std::move(bytes);
      open.held_offset = piece.offset;
    });
  }
}

void extract_keys(const Layout& layout, Bytes records, Key* keys) {
  const size_t size = layout.record_size();
  visit_numeric(layout.key_field().type, [&]<typename T>(T) {
    for (size_t at = layout.key_field().offset; at < records.size(); at += size) {
      *keys++ = key_at<T>(&records[at]);
    }
  });
}

}  // namespace riffle
