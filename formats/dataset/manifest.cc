#include "formats/dataset/manifest.h"

#include <algorithm>

namespace riffle {
namespace {

void encode_log(const LogEntry& log, ByteWriter& out) {
  out.varint(log.place.file);
  out.varint(log.place.slot);
  out.varint(log.place.slots);
  out.varint(log.size);
  out.varint(log.footer_size);
  for (const RunTotals& totals : log.totals) {
    out.varint(totals.count);
    if (totals.count == 0) continue;
    out.varint(totals.keys.low);
    out.varint(totals.keys.high);
  }
}

LogEntry decode_log(ByteReader in) {
  LogEntry log;
  log.place.file = in.varint32();
  log.place.slot = in.varint32();
  log.place.slots = static_cast<uint32_t>(in.varint_up_to(kMostRanks));
  expect(log.place.slot < log.place.slots, "a log has no place in its file");
  log.size = in.varint_up_to(kLargestLog);
  log.footer_size = in.varint_up_to(log.size);
  for (RunTotals& totals : log.totals) {
    totals.count = in.varint_up_to(kLargestLog);
    if (totals.count == 0) continue;
    totals.keys.low = in.varint();
    totals.keys.high = in.varint();
    expect(log.size > 0 && !totals.keys.empty(), "a log's totals are impossible");
  }
  return log;
}

}  // namespace

uint64_t Manifest::count_of(RunKind kind) const {
  uint64_t count = 0;
  for (const LogEntry& log : logs) count += log.of(kind).count;
  return count;
}

bool Manifest::adds_up() const {
  const uint64_t pointers = count_of(RunKind::pointer);
  return pointers == count_of(RunKind::source) &&
         pointers + count_of(RunKind::owned) + count_of(RunKind::unrouted) == records;
}

Values Manifest::info() const {
  std::vector<uint64_t> owner_records;
  std::vector<uint32_t> files;
  uint64_t stored = 0;
  owner_records.reserve(logs.size());
  for (const LogEntry& log : logs) {
    owner_records.push_back(log.of(RunKind::pointer).count + log.of(RunKind::owned).count);
    if (log.size > 0) files.push_back(log.place.file);
    stored += log.size;
  }
  std::sort(files.begin(), files.end());

  Values values = facts;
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
  return out.take();
}

Manifest Manifest::decode(Bytes body) {
  ByteReader in(body);
  Manifest manifest;
  manifest.id.step = in.fixed<int64_t>();
  manifest.id.attempt = in.fixed<uint64_t>();
  manifest.time = in.fixed<double>();
  manifest.records = in.varint();
  const size_t logs = in.count(6 + kKindsInManifest);
  expect(logs >= 1 && logs <= kMostRanks, "the number of logs is impossible");
  manifest.logs.resize(logs);
  for (LogEntry& log : manifest.logs) log = decode_log(ByteReader(in.blob()));
  expect(manifest.adds_up(), "the logs' records do not add up");
  manifest.facts = Values::decode(in);
  manifest.attributes = Values::decode(in);
  manifest.writer = in.fixed<uint64_t>();
  manifest.sequence = in.varint();
  manifest.schema = KeyedSchema::decode(in);
  manifest.dataset_attributes = Values::decode(in);
  return manifest;
}

}  // namespace riffle
