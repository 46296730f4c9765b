#include "libindex/record_run_builder.h"

#include "formats/log/block_index.h"
#include "formats/block/record_block.h"
#include "libindex/id_hash.h"

namespace riffle {
namespace {

constexpr size_t kMostProbeInterval = 512;
constexpr size_t kMostZonesAtOnce = 2048;
constexpr size_t kMostBytesAtOnce = 256 * kKiB;

}  // namespace

RecordRunBuilder::RecordRunBuilder(const KeyedSchema& schema, Compression compression,
                                   LogWriter& log, const Workers& workers)
    : schema_(schema),
      compression_(compression),
      log_(log),
      workers_(workers),
      scanner_(schema),
      block_rows_(rows_in_block(schema.record_size())),
      // Slots start on a cache line, and have kGroupBytes of padding after their rows.
      slot_size_((divide_up(block_rows_ * schema.record_size(), kGroupBytes) + 1) * kGroupBytes) {
  const size_t fields = scanner_.fields().size();
  const size_t most = std::min(kMostBytesAtOnce / slot_size_, kMostZonesAtOnce / (fields + 1));
  blocks_.resize(workers.threads() > 1 ? most : 1);
  slots_.resize(blocks_.size() * slot_size_ + kGroupBytes);
  zones_.resize(blocks_.size() * fields);
}

bool RecordRunBuilder::next_tries_compression() {
  if (compression_ != Compression::automatic) return compression_ == Compression::snappy;
  if (until_probe_ > 0) {
    --until_probe_;
    return false;
  }
  until_probe_ = probe_interval_;
  return true;
}

void RecordRunBuilder::learn_from(const Block& block) {
  if (!block.try_compression) return;
  probe_interval_ = block.compressed ? 0 : std::min(2 * probe_interval_ + 1, kMostProbeInterval);
  until_probe_ = probe_interval_;
}

void RecordRunBuilder::encode(const uint8_t* rows, std::span<const uint32_t> order, size_t count,
                              uint64_t* ids, uint8_t* out, Block& block, Zone* zones) const {
  const size_t row_size = schema_.record_size();
  const size_t size = count * row_size;
  vector_kernels().gather(rows, row_size, order.data(), count, order.size(), out);

  const Field& key = schema_.key_field();
  block.keys = {key_at(key.type, out + key.offset),
                key_at(key.type, out + size - row_size + key.offset)};
  scanner_.scan(out, count, zones);
  if (ids != nullptr) {
    const Field id{{}, schema_.id_field()->type, {}, schema_.id_field()->offset};
    for (size_t row = 0; row < count; ++row) ids[row] = id_at(id, out + row * row_size);
  }

  // Snappy costs several times all other work on a block, so by default it must save a third.
  const size_t worthwhile = compression_ == Compression::automatic ? size * 2 / 3 : size;
  block.payload = {out, encode_record_block(out, size, block.try_compression ? worthwhile : 0)};
  block.compressed = block.payload.size() <= size;
  block.hash = hash_bytes(block.payload);
}

Run RecordRunBuilder::write(RunKind kind, const uint8_t* rows, std::span<const uint32_t> order,
                            uint64_t* ids) {
  Run run;
  run.kind = kind;
  run.field = static_cast<uint32_t>(schema_.key);
  run.block_rows = static_cast<uint32_t>(block_rows_);
  run.count = order.size();
  run.offset = log_.size();

  BlockIndexBuilder index;
  std::vector<ZoneMap> maps;
  for (const Field* field : scanner_.fields()) maps.emplace_back(field->type, zone_count(run));
  const size_t zone_blocks = blocks_in_zone(block_rows_);
  uint8_t* slots = slots_.data() + -reinterpret_cast<uintptr_t>(slots_.data()) % kGroupBytes;

  for (size_t first = 0; first < run.block_count(); first += blocks_.size()) {
    const size_t batch = std::min(blocks_.size(), run.block_count() - first);
    for (size_t i = 0; i < batch; ++i) blocks_[i].try_compression = next_tries_compression();
    workers_.for_each(batch, [&](size_t i) {
      const size_t row = (first + i) * block_rows_;
      encode(rows, order.subspan(row), run.rows_in(first + i), ids ? ids + row : nullptr,
             slots + i * slot_size_, blocks_[i], zones_.data() + i * maps.size());
    });
    for (size_t i = 0; i < batch; ++i) {
      const Block& block = blocks_[i];
      log_.append_frame(block.payload, block.hash);
      index.add(block.keys, block.payload.size() + kChecksumSize);
      run.keys.include(block.keys);
      learn_from(block);
      const size_t zone = (first + i) / zone_blocks;
      for (size_t m = 0; m < maps.size(); ++m) {
        Zone& found = zones_[i * maps.size() + m];
        if (zone_blocks > 1) found.include(maps[m].get(zone));
        maps[m].set(zone, found);
      }
    }
  }

  run.blocks_size = log_.size() - run.offset;
  for (const ZoneMap& map : maps) log_.append_frame(map.bytes());
  run.side_size = log_.size() - run.side().offset;
  return log_.end_run(run, index.bytes());
}

}  // namespace riffle
