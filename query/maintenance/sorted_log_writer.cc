#include "query/maintenance/sorted_log_writer.h"

#include <numeric>

#include "libindex/id_entries.h"

namespace riffle {

void pack_records(const Schema& schema, const RowBatch& rows, uint8_t* out) {
  const size_t size = schema.record_size();
  // So many records stay in the cache while one field after another is added.
  const size_t at_once = divide_up(16 * kKiB, size);
  for (size_t first = 0; first < rows.size(); first += at_once) {
    const RowBatch some = rows.slice(first, std::min(at_once, rows.size() - first));
    for (size_t field = 0; field < schema.fields().size(); ++field) {
      some.copy(field, out + first * size + schema.fields()[field].offset, size);
    }
  }
}

SortedLogMemory::SortedLogMemory(const KeyedSchema& schema, const RecordStorage& storage,
                                 size_t size)
    : arena(size + (3 * storage.indexes.size() + 1) * Arena::kAlignment) {
  constexpr size_t kMostEntries = size_t{1} << 25;
  ring = arena.take(std::clamp(size / 4, LogWriter::kLeastMemory, 8 * kMiB));

  const size_t record_size = schema.record_size();
  const size_t held_size = RecordRunBuilder::held_per_record(schema, storage.layout);
  const Field* weight =
      storage.weight && !storage.indexes.empty() ? &schema.fields()[*storage.weight] : nullptr;
  const size_t weight_size = weight != nullptr ? weight->size() : 0;
  const size_t row_memory = record_size + held_size + sizeof(uint32_t) + sizeof(uint64_t) +
                            schema.size_of(storage.indexes) + weight_size;
  const size_t block_rows = rows_in_block(record_size, storage.layout);
  // Each column of a run should be worth a read of its own.
  const size_t run_size = storage.layout == Layout::rows ? 4 * kMiB : 32 * kMiB;
  const size_t most_rows = std::min(run_size / record_size, size / 5 / row_memory);
  const size_t run_rows = std::max<size_t>(most_rows / block_rows, 1) * block_rows;
  rows = arena.take(run_rows * record_size);
  if (held_size > 0)
    held = arena.take(run_rows * held_size + RecordRunBuilder::headers_size(schema));
  order = arena.take_array<uint32_t>(run_rows);
  std::iota(order.begin(), order.end(), 0);
  weights = arena.take(run_rows * weight_size);

  // The indexes and their one scratch share two fifths.
  const size_t pair_weight = weight != nullptr ? PointerRunBuilder::memory_per_weight(*weight) : 0;
  size_t largest_pair = schema.id ? sizeof(NarrowPair) : 0;
  size_t entry_memory = largest_pair;
  for (const size_t field : storage.indexes) {
    const size_t pair = pair_size(schema.fields()[field].size());
    largest_pair = std::max(largest_pair, pair);
    entry_memory += pair + pair_weight;
  }
  if (entry_memory == 0) return;
  const size_t entries = std::min(size / 5 * 2 / (entry_memory + largest_pair), kMostEntries);
  scratch = arena.take(entries * largest_pair);
  if (schema.id) {
    ids = arena.take_array<uint64_t>(run_rows);
    id_pairs = arena.take(entries * sizeof(NarrowPair));
  }
  for (const size_t field : storage.indexes) {
    const size_t value_size = schema.fields()[field].size();
    values.push_back(arena.take(run_rows * value_size).data());
    pairs.push_back(arena.take(entries * pair_size(value_size)));
    pair_weights.push_back(arena.take(entries * pair_weight));
  }
}

SortedLogWriter::SortedLogWriter(const DatasetDirectory& directory, const StepId& step,
                                 const KeyedSchema& schema, const RecordStorage& storage,
                                 size_t memory, const Workers& workers)
    : schema_(schema),
      storage_(storage),
      memory_(schema, storage, memory),
      log_(directory.files(), directory.log_address(step, 0, {}), WriteMode::automatic,
           memory_.ring),
      records_(schema, storage, memory_.held, log_, workers) {
  if (schema.id)
    id_index_.emplace(schema, RunKind::id, memory_.id_pairs, memory_.scratch, log_, workers);
  for (size_t i = 0; i < storage.indexes.size(); ++i) {
    indexes_.emplace_back(schema, RunKind::index, memory_.pairs[i], memory_.scratch, log_, workers,
                          storage.indexes[i]);
    if (storage.weight)
      indexes_.back().carry(schema.fields()[*storage.weight], memory_.pair_weights[i]);
  }
}

size_t SortedLogWriter::add(const RowBatch& rows) {
  const size_t count = std::min(rows.size(), memory_.order.size() - waiting_);
  pack_records(schema_, rows.slice(0, count), &memory_.rows[waiting_ * schema_.record_size()]);
  waiting_ += count;
  if (waiting_ == memory_.order.size()) write_waiting();
  return count;
}

void SortedLogWriter::write_waiting() {
  if (waiting_ == 0) return;
  const uint8_t* records = memory_.rows.data();
  const std::span<const uint32_t> order = memory_.order.first(std::exchange(waiting_, 0));
  const Run run =
      records_.write(RunKind::owned, storage_.layout, records, order,
                     {memory_.ids.data(),
                      memory_.weights.empty() ? nullptr : memory_.weights.data(), memory_.values});
  if (id_index_) index_ids(run);
  for (size_t i = 0; i < indexes_.size(); ++i) index_values(run, i);

  const Field& field = schema_.key_field();
  const auto key = [&](uint32_t row) {
    return key_at(field.type, records + row * schema_.record_size() + field.offset);
  };
  const auto nan = std::ranges::upper_bound(order, comparable_keys(field.type).high, {}, key);
  if (nan != order.begin()) keys_.include({run.keys.low, key(nan[-1])});
}

void SortedLogWriter::index_ids(const Run& run) {
  std::array<NarrowPair, 1024> entries;
  size_t count = 0;
  const auto hand_over = [&] { id_index_->add_ids(0, {entries.data(), std::exchange(count, 0)}); };
  for_each_id_entry(memory_.ids.first(run.count), run.block_rows, [&](IdHash hash, uint32_t block) {
    entries[count++] = {hash.fingerprint(), run.first_block + block};
    if (count == entries.size()) hand_over();
  });
  hand_over();
}

void SortedLogWriter::index_values(const Run& run, size_t number) {
  const Field& field = schema_.fields()[storage_.indexes[number]];
  const size_t weight_size = memory_.weights.size() / memory_.order.size();
  std::array<Key, kMostPackedRows> keys;
  const std::array<uint64_t, kMostPackedRows> same_block{};
  for (uint32_t block = 0; block < run.block_count(); ++block) {
    const size_t first = size_t{block} * run.block_rows;
    const size_t count = run.rows_in(block);
    extract_keys(field.type, memory_.values[number] + first * field.size(), count, keys.data());
    indexes_[number].add_keys({0, run.first_block + block}, std::span(keys).first(count),
                              memory_.weights.data() + first * weight_size,
                              std::span(same_block).first(count));
  }
}

void SortedLogWriter::finish(Manifest& manifest) {
  write_waiting();
  if (id_index_) id_index_->flush();
  uint64_t index_bytes = 0;
  for (size_t i = 0; i < indexes_.size(); ++i) {
    indexes_[i].flush();
    manifest.indexes.push_back({storage_.indexes[i], {indexes_[i].totals()}});
    index_bytes += indexes_[i].bytes_written();
  }
  manifest.logs = {log_.finish()};
  manifest.records = manifest.count_of(RunKind::owned);

  storage_.describe(records_.field_bytes(), manifest);
  Values& facts = manifest.facts;
  const riffle_type type = schema_.key_field().type;
  facts.set_text("placement", "sorted");
  for (const char* name : {"rounds", "renegotiations", "shuffled_bytes", "id_shuffled_bytes"}) {
    facts.set_number<uint64_t>(name, 0);
  }
  facts.set_number<uint64_t>("id_stored_bytes", id_index_ ? id_index_->bytes_written() : 0);
  if (!indexes_.empty()) {
    facts.set_number<uint64_t>("index_shuffled_bytes", 0);
    facts.set_number("index_stored_bytes", index_bytes);
  }
  facts.set_keys("cuts", type, {});
  if (keys_.empty()) return;
  facts.set_keys("key_min", type, {&keys_.low, 1});
  facts.set_keys("key_max", type, {&keys_.high, 1});
}

}  // namespace riffle
