#include "query/step/step_reader.h"

#include <algorithm>

#include "libindex/tile.h"

namespace riffle {
namespace {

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

PooledLog& StepReader::pooled_log(uint32_t log) {
  if (log >= manifest_->logs.size()) {
    fail(RIFFLE_DAMAGED, "step ", entry_.id.step, ": ", dataset().directory().step_path(entry_.id),
         " is damaged: an index names log ", log, ", which does not exist");
  }
  const std::lock_guard lock(mutex_);
  std::unique_ptr<PooledLog>& open = logs_[log];
  if (!open) open = std::make_unique<PooledLog>(execution_, *manifest_, log, cold_);
  return *open;
}

const LogReader& StepReader::log(uint32_t log) { return pooled_log(log).reader; }

const std::vector<Run>& StepReader::runs(uint32_t log) {
  PooledLog& open = pooled_log(log);
  if (const std::lock_guard lock(mutex_); open.runs) return *open.runs;

  const auto load = [&] {
    std::vector<Run> runs = manifest_->read_runs(log, open.reader);
    for (const Run& run : runs) {
      // RowWindow assumes that a block fits in kReadSize.
      if (holds_records(run.kind) && run.block_rows * schema().record_size() > kReadSize) {
        open.reader.damaged(run.offset, "a run's blocks are impossibly large");
      }
    }
    runs.shrink_to_fit();
    return runs;
  };
  auto runs = dataset().cache().get(cache_key(Cached::footer, {log, 0}), load, memory_of);
  const std::lock_guard lock(mutex_);
  if (!open.runs) open.runs = std::move(runs);
  return *open.runs;
}

bool StepReader::for_each_run(std::initializer_list<RunKind> kinds, KeyRange keys,
                              FunctionRef<void(RunRef)> visit,
                              FunctionRef<bool(uint32_t)> is_wanted) {
  bool complete = true;
  for (uint32_t log = 0; log < manifest_->logs.size(); ++log) {
    const LogEntry& entry = manifest_->logs[log];
    const auto overlaps = [&](RunKind kind) { return entry.of(kind).keys.overlaps(keys); };
    if (std::none_of(kinds.begin(), kinds.end(), overlaps) || !is_wanted(log)) continue;

    std::span<const Run> all;
    complete &=
        attempt({log}, entry.records_within(execution_.query().keys), [&] { all = runs(log); });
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
      [&] { return read_zone_map(log(run.id.log), *run.run, schema(), field); },
      [](const ZoneMap& map) { return map.bytes().size(); });
}

std::shared_ptr<const BlockSums> StepReader::block_sums(RunRef run) {
  return dataset().cache().get(
      cache_key(Cached::block_sums, run.id),
      [&] { return read_block_sums(log(run.id.log), *run.run); },
      [](const BlockSums& sums) { return sums.bytes().size(); });
}

std::shared_ptr<const BlockKeys> StepReader::block_keys(RunRef run, const BlockIndex& index,
                                                        size_t block, bool with_weights) {
  const auto load = [&] {
    BlockReader reader;
    reader.open(log(run.id.log), *run.run, index, {block, block + 1}, {});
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
