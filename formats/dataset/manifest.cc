#include "formats/dataset/manifest.h"

#include <algorithm>

#include "formats/dataset/bounds_file.h"

namespace riffle {
namespace {

void encode_totals(const RunTotals& totals, ByteWriter& out) {
  out.varint(totals.count);
  if (totals.count == 0) return;
  out.varint(totals.keys.low);
  out.varint(totals.keys.high);
}

RunTotals decode_totals(ByteReader& in, const LogEntry& log) {
  RunTotals totals;
  totals.count = in.varint_up_to(kLargestLog);
  if (totals.count == 0) return totals;
  totals.keys.low = in.varint();
  totals.keys.high = in.varint();
  expect(log.size > 0 && !totals.keys.empty(), "a log's totals are impossible");
  return totals;
}

void encode_log(const LogEntry& log, ByteWriter& out) {
  out.varint(log.place.file);
  out.varint(log.place.slot);
  out.varint(log.place.slots);
  out.varint(log.size);
  out.varint(log.footer_size);
  for (const RunTotals& totals : log.totals) encode_totals(totals, out);
}

LogEntry decode_log(ByteReader in) {
  LogEntry log;
  log.place.file = in.varint32();
  log.place.slot = in.varint32();
  log.place.slots = static_cast<uint32_t>(in.varint_up_to(kMostRanks));
  expect(log.place.slot < log.place.slots, "a log has no place in its file");
  log.size = in.varint_up_to(kLargestLog);
  log.footer_size = in.varint_up_to(log.size);
  for (RunTotals& totals : log.totals) totals = decode_totals(in, log);
  return log;
}

Buffer encode_indexes(const Manifest& manifest) {
  ByteWriter out;
  out.varint(manifest.indexes.size());
  for (const FieldIndex& index : manifest.indexes) {
    out.varint(index.field);
    for (const RunTotals& totals : index.logs) encode_totals(totals, out);
  }
  return out.take();
}

void decode_indexes(ByteReader in, Manifest& manifest) {
  const std::vector<Field>& fields = manifest.schema.fields();
  manifest.indexes.resize(in.count(1 + manifest.logs.size()));
  size_t least = 0;
  for (FieldIndex& index : manifest.indexes) {
    index.field = static_cast<uint32_t>(in.varint_up_to(fields.size() - 1));
    expect(index.field >= least && has_zone_map(manifest.schema, index.field),
           "an index is of an impossible field");
    least = index.field + 1;
    index.logs.reserve(manifest.logs.size());
    for (const LogEntry& log : manifest.logs) index.logs.push_back(decode_totals(in, log));
  }
}

void encode_parts(const Manifest& manifest, ByteWriter& out) {
  NamedParts parts;
  if (manifest.has_bounds) parts.add("bounds", Need::optional);
  if (manifest.weight) parts.add_numbers("weight", Need::optional, {*manifest.weight});
  if (!manifest.indexes.empty()) parts.add("indexes", Need::optional, encode_indexes(manifest));
  if (manifest.id.is_bundled) {
    ByteWriter bases;
    for (const LogEntry& log : manifest.logs) bases.varint(log.place.base);
    parts.add("bases", Need::required, bases.bytes());
  }
  if (const auto& succession = manifest.succession) {
    ByteWriter data;
    data.varint(succession->follows);
    if (succession->resume_after) data.fixed(*succession->resume_after);
    parts.add("follows", Need::optional, data.bytes());
  }
  parts.encode(out);
}

void decode_parts(ByteReader& in, Manifest& manifest) {
  NamedParts parts = NamedParts::decode(in);
  if (const auto data = parts.take("bases")) {
    manifest.id.is_bundled = true;
    ByteReader bases(*data);
    for (LogEntry& log : manifest.logs) log.place.base = bases.varint_up_to(kLargestLog - log.size);
  }
  if (const auto data = parts.take("follows")) {
    ByteReader numbers(*data);
    manifest.succession = {numbers.varint(), {}};
    if (!numbers.rest().empty()) manifest.succession->resume_after = numbers.fixed<int64_t>();
  }
  manifest.has_bounds = parts.take("bounds").has_value();
  if (const auto weight = parts.take("weight")) {
    const std::vector<Field>& fields = manifest.schema.fields();
    manifest.weight = ByteReader(*weight).varint_up_to(fields.size() - 1);
    expect(is_numeric(fields[*manifest.weight].type), "the weight is not a number");
  }
  if (const auto indexes = parts.take("indexes")) decode_indexes(ByteReader(*indexes), manifest);
  parts.expect_none_required();
}

void describe_indexes(const Manifest& manifest, Values& values) {
  if (manifest.indexes.empty()) return;
  std::string names;
  std::vector<uint64_t> owner_records;
  for (const FieldIndex& index : manifest.indexes) {
    names += concat(names.empty() ? "" : ",", manifest.schema.fields()[index.field].name);
    for (const RunTotals& totals : index.logs) owner_records.push_back(totals.count);
  }
  values.set_text("index", names);
  values.set_array("index_owner_records", owner_records);
}

}  // namespace

const FieldIndex* Manifest::index_of(size_t field) const {
  const auto found = std::ranges::find(indexes, field, &FieldIndex::field);
  return found == indexes.end() ? nullptr : &*found;
}

std::vector<Run> Manifest::read_runs(uint32_t log, const LogReader& reader) const {
  std::vector<Run> runs = reader.read_runs(schema);
  reader.decoding(logs[log].footer().offset, [&] {
    std::vector<RunTotals> found(indexes.size());
    for (const Run& run : runs) {
      if (run.kind != RunKind::index) continue;
      const FieldIndex* index = index_of(run.field);
      expect(index != nullptr, "the footer has an index that the manifest lacks");
      found[index - indexes.data()].add(run);
    }
    for (size_t i = 0; i < found.size(); ++i) {
      expect(found[i] == indexes[i].logs[log], "the footer disagrees with the manifest");
    }
  });
  return runs;
}

uint64_t Manifest::count_of(RunKind kind) const {
  uint64_t count = 0;
  for (const LogEntry& log : logs) count += log.of(kind).count;
  return count;
}

KeyRange Manifest::keys() const {
  KeyRange all = KeyRange::none();
  for (const LogEntry& log : logs) {
    for (const RunKind kind : {RunKind::source, RunKind::owned, RunKind::unrouted})
      all.include(log.of(kind).keys);
  }
  return all;
}

bool Manifest::adds_up() const {
  for (const FieldIndex& index : indexes) {
    uint64_t entries = 0;
    for (const RunTotals& totals : index.logs) entries += totals.count;
    if (entries != records) return false;
  }
  const uint64_t pointers = count_of(RunKind::pointer);
  return pointers == count_of(RunKind::source) &&
         pointers + count_of(RunKind::owned) + count_of(RunKind::unrouted) == records;
}

Values Manifest::info() const {
  std::vector<uint64_t> owner_records;
  std::vector<uint32_t> files;
  uint64_t stored = has_bounds ? bounds_file_size(*this) : 0;
  owner_records.reserve(logs.size());
  for (const LogEntry& log : logs) {
    owner_records.push_back(log.of(RunKind::pointer).count + log.of(RunKind::owned).count);
    if (log.size > 0) files.push_back(log.place.file);
    stored += log.size;
  }
  std::sort(files.begin(), files.end());

  Values values = facts;
  if (version == 1) values.set_text("layout", "rows");
  if (weight) values.set_text("weight", schema.fields()[*weight].name);
  describe_indexes(*this, values);
  values.set_number<uint64_t>("format_version", version);
  values.set_number("step", id.step);
  values.set_number("time", time);
  values.set_number("records", records);
  values.set_number<uint64_t>("ranks", logs.size());
  values.set_number<uint64_t>("files", std::unique(files.begin(), files.end()) - files.begin());
  values.set_number("unrouted_records", count_of(RunKind::unrouted));
  values.set_number("stored_bytes", stored);
  values.set_array("owner_records", owner_records);
  return values;
}

Buffer Manifest::encode() const {
  ByteWriter out;
  out.fixed(id.step);
  out.fixed(id.attempt);
  out.fixed(time);
  out.varint(records);
  out.varint(logs.size());
  ByteWriter item;
  for (const LogEntry& log : logs) {
    item.clear();
    encode_log(log, item);
    out.blob(item.bytes());
  }
  facts.encode(out);
  attributes.encode(out);
  out.fixed(writer);
  out.varint(sequence);
  schema.encode(out);
  dataset_attributes.encode(out);
  if (version > 1) encode_parts(*this, out);
  return seal(kManifestMagic, version, out.bytes());
}

Manifest Manifest::decode(Bytes file) {
  const auto [version, body] = unseal(kManifestMagic, file);
  ByteReader in(body);
  Manifest manifest;
  manifest.version = version;
  manifest.id.step = in.fixed<int64_t>();
  manifest.id.attempt = in.fixed<uint64_t>();
  manifest.time = in.fixed<double>();
  manifest.records = in.varint();
  const size_t logs = in.count(6 + kKindsInManifest);
  expect(logs >= 1 && logs <= kMostRanks, "the number of logs is impossible");
  manifest.logs.resize(logs);
  for (LogEntry& log : manifest.logs) log = decode_log(ByteReader(in.blob()));
  manifest.facts = Values::decode(in);
  manifest.attributes = Values::decode(in);
  manifest.writer = in.fixed<uint64_t>();
  manifest.sequence = in.varint();
  manifest.schema = KeyedSchema::decode(in);
  manifest.dataset_attributes = Values::decode(in);
  if (version > 1) decode_parts(in, manifest);
  expect(manifest.adds_up(), "the logs' records do not add up");
  return manifest;
}

}  // namespace riffle
