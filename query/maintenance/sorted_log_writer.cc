#include "query/maintenance/sorted_log_writer.h"

#include <numeric>

#include "libindex/id_entries.h"

namespace riffle {

SortedLogMemory::SortedLogMemory(const KeyedSchema& schema, const RecordStorage& storage,
                                 size_t size)
    : arena(size) {
  constexpr size_t kMostPairsSize = 256 * kMiB;
  ring = arena.take(std::clamp(size / 4, LogWriter::kLeastMemory, 8 * kMiB));

  const size_t record_size = schema.record_size();
  const size_t held_size = RecordRunBuilder::held_per_record(schema, storage.layout);
  const size_t row_memory = record_size + held_size + sizeof(uint32_t) + sizeof(uint64_t);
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
  if (!schema.id) return;
  ids = arena.take_array<uint64_t>(run_rows);
  pairs = arena.take(std::min(size / 5, kMostPairsSize));
  scratch = arena.take(pairs.size());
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
    id_index_.emplace(schema, RunKind::id, memory_.pairs, memory_.scratch, log_, workers);
}

size_t SortedLogWriter::add(const RowBatch& rows) {
  const size_t count = std::min(rows.size(), memory_.order.size() - waiting_);
  const size_t size = schema_.record_size();
  // So many records stay in the cache while one field after another is added.
  const size_t at_once = divide_up(16 * kKiB, size);
  for (size_t first = 0; first < count; first += at_once) {
    const RowBatch some = rows.slice(first, std::min(at_once, count - first));
    uint8_t* records = &memory_.rows[(waiting_ + first) * size];
    for (size_t field = 0; field < schema_.fields().size(); ++field) {
      some.copy(field, records + schema_.fields()[field].offset, size);
    }
  }
  waiting_ += count;
  if (waiting_ == memory_.order.size()) write_waiting();
  return count;
}

void SortedLogWriter::write_waiting() {
  if (waiting_ == 0) return;
  const uint8_t* records = memory_.rows.data();
  const std::span<const uint32_t> order = memory_.order.first(std::exchange(waiting_, 0));
  const Run run =
      records_.write(RunKind::owned, storage_.layout, records, order, {.ids = memory_.ids.data()});
  if (id_index_) index_ids(run);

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

void SortedLogWriter::finish(Manifest& manifest) {
  write_waiting();
  if (id_index_) id_index_->flush();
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
  facts.set_keys("cuts", type, {});
  if (keys_.empty()) return;
  facts.set_keys("key_min", type, {&keys_.low, 1});
  facts.set_keys("key_max", type, {&keys_.high, 1});
}

}  // namespace riffle
