#include "formats/dataset/catalog.h"

#include <algorithm>

namespace riffle {
namespace {

template <typename Steps>
auto place_of(Steps& steps, int64_t step) {
  return std::partition_point(steps.begin(), steps.end(),
                              [step](const CatalogEntry& entry) { return entry.id.step < step; });
}

}  // namespace

const CatalogEntry* Catalog::find(int64_t step) const {
  const auto at = place_of(steps, step);
  return at != steps.end() && at->id.step == step ? &*at : nullptr;
}

bool Catalog::lists(const StepId& id) const {
  const CatalogEntry* entry = find(id.step);
  return entry != nullptr && entry->id == id;
}

void Catalog::put(const CatalogEntry& entry, uint32_t step_version) {
  version = std::max(version, step_version);
  const auto at = place_of(steps, entry.id.step);
  if (find(entry.id.step) != nullptr) {
    *at = entry;
  } else {
    steps.insert(at, entry);
  }
}

void Catalog::retire(FunctionRef<bool(const StepId&)> chosen) {
  std::erase_if(steps, [&](const CatalogEntry& entry) {
    if (!chosen(entry.id)) return false;
    obsolete.push_back(entry.id);
    return true;
  });
}

Buffer Catalog::encode() const {
  ByteWriter out;
  out.fixed(writer);
  out.varint(sequence);
  schema.encode(out);
  attributes.encode(out);
  out.varint(steps.size());
  for (const CatalogEntry& entry : steps) {
    out.fixed(entry.id.step);
    out.fixed(entry.id.attempt);
    out.fixed(entry.time);
    out.fixed(entry.records);
    out.fixed(entry.manifest_checksum);
  }
  if (version > 1 || !obsolete.empty()) out.varint(obsolete.size());
  for (const StepId& id : obsolete) {
    out.fixed(id.step);
    out.fixed(id.attempt);
  }
  if (version > 1) parts.encode(out);
  return seal(kCatalogMagic, version, out.bytes());
}

Catalog Catalog::decode(Bytes file) {
  const auto [version, body] = unseal(kCatalogMagic, file);
  ByteReader in(body);
  Catalog catalog;
  catalog.version = version;
  catalog.writer = in.fixed<uint64_t>();
  catalog.sequence = in.varint();
  catalog.schema = KeyedSchema::decode(in);
  catalog.attributes = Values::decode(in);
  catalog.steps.resize(in.count(5 * sizeof(uint64_t)));
  const CatalogEntry* previous = nullptr;
  for (CatalogEntry& entry : catalog.steps) {
    entry.id.step = in.fixed<int64_t>();
    entry.id.attempt = in.fixed<uint64_t>();
    entry.time = in.fixed<double>();
    entry.records = in.fixed<uint64_t>();
    entry.manifest_checksum = in.fixed<uint64_t>();
    expect(previous == nullptr || previous->id.step < entry.id.step, "steps are out of order");
    previous = &entry;
  }
  if (!in.rest().empty()) catalog.obsolete.resize(in.count(2 * sizeof(uint64_t)));
  for (StepId& id : catalog.obsolete) {
    id.step = in.fixed<int64_t>();
    id.attempt = in.fixed<uint64_t>();
  }
  if (version > 1) catalog.parts = NamedParts::decode(in);
  catalog.parts.expect_none_required();
  return catalog;
}

}  // namespace riffle
