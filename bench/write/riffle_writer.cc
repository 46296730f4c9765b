#include "bench/write/riffle_writer.h"

#include "bench/harness/riffle_rows.h"

namespace riffle::bench {

using api::check;

RiffleWriter::RiffleWriter(const WriteSetting& setting, const RiffleVariant& variant)
    : WriteContender(setting),
      from_columns_(variant.from_columns),
      writer_(nullptr, riffle_writer_close) {
  api::Options options;
  options.set("key", schema().key_field().name).set("placement", variant.placement);
  if (variant.with_id) {
    if (!schema().id) fail(RIFFLE_INVALID_ARGUMENT, "the trace has no id to index");
    options.set("id", schema().id_field()->name);
  }
  for (const auto& [name, value] : setting.riffle_options) options.set(name, value);
  for (const auto& [name, value] : variant.options) options.set(name, value);
  writer_ = open_writer(setting.path, schema(), options);
}

void RiffleWriter::begin_step(int64_t step, size_t /*count*/) {
  check(riffle_begin_step(writer_.get(), step, static_cast<double>(step)));
}

void RiffleWriter::append(size_t first, size_t count) {
  std::vector<riffle_column> columns;
  for (const Field& field : schema().fields()) {
    const auto stride = from_columns_ ? field.size() : schema().record_size();
    const uint8_t* data = from_columns_ ? &trace().columns()[columns.size()][first * stride]
                                        : trace().record(first) + field.offset;
    columns.push_back({data, static_cast<ptrdiff_t>(stride)});
  }
  check(riffle_append(writer_.get(), columns.data(), columns.size(), count));
}

void RiffleWriter::end_step() { check(riffle_end_step(writer_.get())); }

Digest RiffleWriter::read_back(int64_t step) {
  api::Query query = record_query(api::Dataset(setting_.path));
  query.step(step);
  check(riffle_query_shard(query.get(), setting_.share.rank, setting_.share.ranks));
  return drain(query.rows(), schema(), Delivery::checksummed);
}

void RiffleWriter::describe(Sample& sample) const {
  const api::Values facts = info();
  for (const char* name : {"rounds", "renegotiations", "unrouted_records", "shuffled_bytes",
                           "stored_bytes", "id_shuffled_bytes", "id_stored_bytes"}) {
    sample.number(name, facts.u64(name));
  }
  sample.number("fullest_owner", std::ranges::max(facts.numbers<uint64_t>("owner_records")));
  if (!facts.has("index_owner_records")) return;
  for (const char* name : {"index_shuffled_bytes", "index_stored_bytes"}) {
    sample.number(name, facts.u64(name));
  }
  sample.number("fullest_index_owner",
                std::ranges::max(facts.numbers<uint64_t>("index_owner_records")));
}

}  // namespace riffle::bench
