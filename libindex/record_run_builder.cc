#include "libindex/record_run_builder.h"

#include "libindex/id_hash.h"

namespace riffle {
namespace {

constexpr size_t kMostProbeInterval = 512;

// Its payload follows it.
struct HeldFrame {
  uint64_t size;
  uint64_t hash;
};

size_t block_memory(const Schema& schema, const RecordStorage& storage) {
  return RecordEncoder::memory(schema, storage.compression,
                               rows_in_block(schema.record_size(), storage.layout)) +
         schema.fields().size() * (sizeof(Zone) + sizeof(uint64_t));
}

size_t blocks_at_once(const Schema& schema, const RecordStorage& storage, size_t threads) {
  const size_t memory = (storage.layout == Layout::rows ? 384 : 576) * kKiB;
  return threads == 1 ? 1 : std::clamp<size_t>(memory / block_memory(schema, storage), 1, 32);
}

}  // namespace

size_t RecordRunBuilder::fixed_memory(const Schema& schema, const RecordStorage& storage,
                                      size_t threads) {
  return blocks_at_once(schema, storage, threads) * block_memory(schema, storage);
}

size_t RecordRunBuilder::held_per_record(const Schema& schema, Layout layout) {
  if (layout == Layout::rows) return 0;
  return schema.record_size() +
         divide_up(headers_size(schema), rows_in_block(schema.record_size(), layout));
}

size_t RecordRunBuilder::headers_size(const Schema& schema) {
  return (sizeof(HeldFrame) + 1) * schema.fields().size();
}

RecordRunBuilder::RecordRunBuilder(const KeyedSchema& schema, const RecordStorage& storage,
                                   MutableBytes held, LogWriter& log, const Workers& workers)
    : schema_(schema),
      storage_(storage),
      held_(held),
      log_(log),
      workers_(workers),
      scanner_(schema),
      hints_(schema.fields().size()),
      bounds_(schema.fields().size()) {
  for (size_t field = 0; field < hints_.size(); ++field) {
    hints_[field] = {field == schema.key, storage.precision.is_fixed_point(field)};
  }
  const size_t count = blocks_at_once(schema, storage, workers.threads());
  blocks_.reserve(count);
  while (blocks_.size() < count) {
    blocks_.push_back(
        {{schema, hints_, storage.compression, rows_in_block(schema.record_size(), storage.layout)},
         std::vector<Zone>(scanner_.fields().size()),
         std::vector<uint64_t>(hints_.size())});
  }
}

std::vector<uint64_t> RecordRunBuilder::field_bytes() const {
  std::vector<uint64_t> sums(hints_.size());
  for (const Block& block : blocks_) {
    std::ranges::transform(sums, block.encoder.field_bytes(), sums.begin(), std::plus());
  }
  return sums;
}

bool RecordRunBuilder::next_tries_snappy() {
  if (until_probe_ > 0) {
    --until_probe_;
    return false;
  }
  until_probe_ = probe_interval_;
  return true;
}

void RecordRunBuilder::learn_from(const Block& block) {
  if (!block.try_snappy) return;
  probe_interval_ =
      block.encoder.used_snappy() ? 0 : std::min(2 * probe_interval_ + 1, kMostProbeInterval);
  until_probe_ = probe_interval_;
}

void RecordRunBuilder::encode(const Draft& draft, size_t number, const uint8_t* rows,
                              std::span<const uint32_t> order, Extracts extracts,
                              Block& block) const {
  const size_t row_size = schema_.record_size();
  const size_t first = number * draft.run.block_rows;
  const size_t count = draft.run.rows_in(number);
  uint8_t* records = block.encoder.records();
  // A thread that works alone knows its next block, whose rows can arrive while this one is packed.
  const size_t later = order.size() - first - count;
  const bool alone = blocks_.size() == 1;
  const ComingRows coming{rows, row_size,
                          order.subspan(first + count, alone ? std::min(count, later) : 0)};
  vector_kernels().gather(rows, row_size, &order[first], count, alone ? 0 : count + later, records);
  if (!storage_.is_rounded) storage_.precision.apply(records, row_size, count);

  const Field& key = schema_.key_field();
  const StridedValues keys = key.in(records, row_size);
  block.keys = {key_at(key.type, keys[0]), key_at(key.type, keys[count - 1])};
  scanner_.scan(records, count, block.zones.data());
  if (extracts.ids != nullptr) {
    extract_ids(schema_.id_field()->in(records, row_size), count, extracts.ids + first);
  }
  for (size_t i = 0; i < extracts.indexed.size(); ++i) {
    const StridedValues values = schema_.fields()[storage_.indexes[i]].in(records, row_size);
    values.copy(count, extracts.indexed[i] + first * values.size, values.size);
  }
  if (storage_.weight) {
    const Field& weight = schema_.fields()[*storage_.weight];
    const StridedValues weights = weight.in(records, row_size);
    if (draft.has_sums) block.sum = WeightSum::of(weight.type, weights, count);
    if (extracts.weights != nullptr) {
      weights.copy(count, extracts.weights + first * weights.size, weights.size);
    }
  }

  block.encoder.encode(count, draft.run.groups, block.try_snappy, coming);
  for (size_t group = 0; group < draft.run.groups; ++group) {
    block.hashes[group] = hash_bytes(block.encoder.payload(group));
  }
}

void RecordRunBuilder::add_block(size_t number, Block& block, Draft& draft) {
  log_.append_frame(block.encoder.payload(0), block.hashes[0]);
  draft.index.add(block.keys, block.encoder.payload(0).size() + kChecksumSize);
  draft.run.keys.include(block.keys);
  if (draft.has_sums) draft.sums.add(block.sum);
  learn_from(block);

  if (draft.run.groups > 1) draft.held_at.push_back(draft.held_size);
  for (size_t group = 1; group < draft.run.groups; ++group) {
    const Bytes payload = block.encoder.payload(group);
    store(&held_[draft.held_size], HeldFrame{payload.size(), block.hashes[group]});
    std::ranges::copy(payload, &held_[draft.held_size + sizeof(HeldFrame)]);
    draft.held_size += sizeof(HeldFrame) + payload.size();
  }

  const size_t zone_blocks = blocks_in_zone(draft.run.block_rows);
  const size_t zone = number / zone_blocks;
  for (size_t map = 0; map < draft.maps.size(); ++map) {
    if (zone_blocks > 1) block.zones[map].include(draft.maps[map].get(zone));
    draft.maps[map].set(zone, block.zones[map]);
    draft.bounds[map].include(block.zones[map]);
  }
}

void RecordRunBuilder::write_held_groups(Draft& draft) {
  for (size_t group = 1; group < draft.run.groups; ++group) {
    for (size_t& at : draft.held_at) {
      const auto frame = load<HeldFrame>(&held_[at]);
      log_.append_frame(held_.subspan(at + sizeof(frame), frame.size), frame.hash);
      draft.index.add(frame.size + kChecksumSize);
      at += sizeof(frame) + frame.size;
    }
  }
}

void RecordRunBuilder::write_zone_maps(Draft& draft) {
  for (size_t map = 0; map < draft.maps.size(); ++map) {
    log_.append_frame(draft.maps[map].bytes());
    const Field* field = scanner_.fields()[map];
    bounds_[field - schema_.fields().data()].include(draft.bounds[map]);
    ZoneMap whole(field->type, 1);
    whole.set(0, draft.bounds[map]);
    std::ranges::copy(whole.bytes(), std::back_inserter(draft.run.bounds));
  }
}

Run RecordRunBuilder::write(RunKind kind, Layout layout, const uint8_t* rows,
                            std::span<const uint32_t> order, Extracts extracts) {
  Draft draft;
  Run& run = draft.run;
  run.kind = kind;
  run.field = static_cast<uint32_t>(schema_.key);
  run.block_rows = static_cast<uint32_t>(rows_in_block(schema_.record_size(), layout));
  run.groups = static_cast<uint32_t>(layout == Layout::rows ? 1 : schema_.fields().size());
  run.count = order.size();
  run.offset = log_.size();
  // The weights of a source run are summed where its pointers go.
  draft.has_sums = storage_.weight && kind != RunKind::source;
  for (const Field* field : scanner_.fields())
    draft.maps.emplace_back(field->type, zone_count(run));
  draft.bounds.resize(draft.maps.size());

  for (size_t first = 0; first < run.block_count(); first += blocks_.size()) {
    const size_t batch = std::min(blocks_.size(), run.block_count() - first);
    for (size_t i = 0; i < batch; ++i) blocks_[i].try_snappy = next_tries_snappy();
    workers_.for_each(
        batch, [&](size_t i) { encode(draft, first + i, rows, order, extracts, blocks_[i]); });
    for (size_t i = 0; i < batch; ++i) add_block(first + i, blocks_[i], draft);
  }
  write_held_groups(draft);
  run.blocks_size = log_.size() - run.offset;
  write_zone_maps(draft);
  return log_.end_run(std::move(run), draft.sums.bytes(), draft.index.bytes());
}

}  // namespace riffle
