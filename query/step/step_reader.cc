#include "query/step/step_reader.h"

#include <algorithm>

#include "libindex/tile.h"

namespace riffle {
namespace {

// A PooledLog with its path, and the nodes that list it.
constexpr size_t kLogOverhead = sizeof(PooledLog) + 384;

// A question about many small steps would make several reads of each log, and one of all of it
// costs no more than one of those.
constexpr uint64_t kLargestHeldLog = 64 * kKiB;

size_t memory_of(const std::vector<Run>& runs) {
  size_t size = 0;
  for (const Run& run : runs) size += sizeof(Run) + run.bounds.size();
  return size;
}

}  // namespace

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

std::shared_ptr<PooledLog> StepReader::open_log(uint32_t log, std::shared_ptr<PooledLog> unread) {
  if (const std::lock_guard lock(mutex_); logs_.contains(log)) return logs_[log];
  auto open = unread ? std::move(unread) : unread_log(log);
  const LogEntry& entry = manifest_->logs[log];
  const bool is_held = entry_.id.is_bundled && entry.size <= kLargestHeldLog && !has_footer(log);
  if (is_held) {
    open->release();
    open->hold({0, entry.size});
  }
  const auto load = [&] {
    std::vector<Run> runs = manifest_->read_runs(log, open->reader);
    for (const Run& run : runs) {
      // RowWindow assumes that a block fits in kReadSize.
      if (holds_records(run.kind) && run.block_rows * schema().record_size() > kReadSize) {
        open->reader.damaged(run.offset, "a run's blocks are impossibly large");
      }
    }
    runs.shrink_to_fit();
    return runs;
  };
  open->runs = dataset().cache().get(cache_key(Cached::footer, {log, 0}), load, memory_of);
  if (!is_held) open->release();
  open->memory = kLogOverhead + (is_held ? entry.size : 0) + memory_of(*open->runs) +
                 open->runs->size() * sizeof(RunRef);

  const std::lock_guard lock(mutex_);
  if (const auto [kept, is_new] = logs_.emplace(log, open); !is_new) return kept->second;
  oldest_first_.push_back(log);
  logs_memory_ += open->memory;
  while (logs_memory_ > dataset().memory().footers && oldest_first_.size() > kLeastOpenLogs) {
    logs_memory_ -= logs_.extract(oldest_first_.front()).mapped()->memory;
    oldest_first_.pop_front();
  }
  return open;
}

std::shared_ptr<const BlockIndex> StepReader::index(const RunRef& run) {
  return dataset().cache().get(
      cache_key(Cached::block_index, run.id),
      [&] { return read_block_index(run.reader(), *run.run); },
      [](const BlockIndex& index) { return index.memory(); });
}

std::shared_ptr<const TargetTable> StepReader::targets(const RunRef& run) {
  return dataset().cache().get(
      cache_key(Cached::targets, run.id), [&] { return read_targets(run.reader(), *run.run); },
      [](const TargetTable& table) { return table.stretch_count() * TargetTable::kStretchMemory; });
}

std::shared_ptr<const ZoneMap> StepReader::zone_map(const RunRef& run, size_t field) {
  return dataset().cache().get(
      cache_key(Cached::zone_map, run.id, field),
      [&] { return read_zone_map(run.reader(), *run.run, schema(), field); },
      [](const ZoneMap& map) { return map.bytes().size(); });
}

std::shared_ptr<const BlockSums> StepReader::block_sums(const RunRef& run) {
  return dataset().cache().get(
      cache_key(Cached::block_sums, run.id),
      [&] { return read_block_sums(run.reader(), *run.run); },
      [](const BlockSums& sums) { return sums.bytes().size(); });
}

std::shared_ptr<const BlockKeys> StepReader::block_keys(const RunRef& run, const BlockIndex& index,
                                                        size_t block, bool with_weights) {
  const auto load = [&] {
    BlockReader reader;
    reader.open(run.reader(), *run.run, index, {block, block + 1}, {});
    const Field* weight = with_weights ? &schema().fields()[*manifest_->weight] : nullptr;
    const size_t rows = run->rows_in(block);
    BlockKeys read{std::vector<Key>(rows), Buffer(with_weights ? rows * weight->size() : 0)};
    if (holds_records(run->kind)) {
      Tile tile(schema());
      tile.open(reader, block);
      extract_keys(schema().key_field().type, tile.values(schema().key).first, rows,
                   read.keys.data());
      if (with_weights) tile.copy(*manifest_->weight, read.weights.data());
      ++execution_.data_blocks_read;
    } else {
      reader.pointers(block, read.keys.data(), nullptr);
      if (with_weights) reader.weights(block, *weight, read.weights.data());
    }
    return read;
  };
  return dataset().cache().get(
      cache_key(with_weights ? Cached::weighted_keys : Cached::block_keys, run.id, block), load,
      [](const BlockKeys& read) { return read.keys.size() * sizeof(Key) + read.weights.size(); });
}

void StepReader::note_skipped(uint64_t blocks) {
  const std::lock_guard lock(mutex_);
  if (blocks > skipped_) execution_.blocks_skipped += blocks - std::exchange(skipped_, blocks);
}

}  // namespace riffle
