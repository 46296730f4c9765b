#include "query/maintenance/sorted_log_writer.h"

#include <numeric>

#include "libindex/id_entries.h"

namespace riffle {

SortedLogMemory::SortedLogMemory(const KeyedSchema& schema, size_t size) : arena(size) {
  constexpr size_t kRunSize = 4 * kMiB;
  constexpr size_t kMostPairsSize = 256 * kMiB;
  ring = arena.take(std::clamp(size / 4, LogWriter::kLeastMemory, 8 * kMiB));

  const size_t record_size = schema.record_size();
  const size_t row_memory = record_size + sizeof(uint32_t) + sizeof(uint64_t);
  const size_t block_rows = rows_in_block(record_size);
  const size_t most_rows = std::min(kRunSize / record_size, size / 5 / row_memory);
  const size_t run_rows = std::max<size_t>(most_rows / block_rows, 1) * block_rows;
  rows = arena.take(run_rows * record_size);
  order = arena.take_array<uint32_t>(run_rows);
  std::iota(order.begin(), order.end(), 0);
  if (!schema.id) return;
  ids = arena.take_array<uint64_t>(run_rows);
  pairs = arena.take(std::min(size / 5, kMostPairsSize));
  scratch = arena.take(pairs.size());
}

SortedLogWriter::SortedLogWriter(const DatasetDirectory& directory, const StepId& step,
                                 const KeyedSchema& schema, Compression compression,
                                 SortedLogMemory& memory, const Workers& workers)
    : schema_(schema),
      memory_(memory),
      log_(directory.files(), directory.log_address(step, 0, {}), WriteMode::automatic,
           memory.ring),
      records_(schema, compression, log_, workers) {
  if (schema.id)
    id_index_.emplace(schema, RunKind::id, memory.pairs, memory.scratch, log_, workers);
}

size_t SortedLogWriter::add(const uint8_t* records, std::span<const uint32_t> order) {
  const size_t count = std::min(order.size(), run_rows() - waiting_);
  if (count == run_rows()) {
    write_run(records, order.first(count));
    return count;
  }
  const size_t size = schema_.record_size();
  vector_kernels().gather(records, size, order.data(), count, count,
                          memory_.rows.data() + waiting_ * size);
  waiting_ += count;
  if (waiting_ == run_rows()) write_waiting();
  return count;
}

void SortedLogWriter::write_waiting() {
  if (waiting_ > 0) write_run(memory_.rows.data(), memory_.order.first(waiting_));
  waiting_ = 0;
}

void SortedLogWriter::write_run(const uint8_t* records, std::span<const uint32_t> order) {
  const Run run = records_.write(RunKind::owned, records, order, memory_.ids.data());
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
