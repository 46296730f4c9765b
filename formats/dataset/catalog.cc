#include "formats/dataset/catalog.h"

#include <algorithm>

namespace riffle {
namespace {

template <typename Steps>
auto place_of(Steps& steps, int64_t step) {
  return std::partition_point(steps.begin(), steps.end(),
                              [step](const CatalogEntry& entry) { return entry.id.step < step; });
}

void encode_steps(std::span<const CatalogEntry> steps, ByteWriter& out) {
  out.varint(steps.size());
  for (const CatalogEntry& entry : steps) {
    out.fixed(entry.id.step);
    out.fixed(entry.id.attempt);
    out.fixed(entry.time);
    out.fixed(entry.records);
    out.fixed(entry.manifest_checksum);
  }
}

// Adds them to those before.
std::span<CatalogEntry> decode_steps(ByteReader& in, std::vector<CatalogEntry>& steps) {
  const size_t count = in.count(5 * sizeof(uint64_t));
  for (size_t i = 0; i < count; ++i) {
    // The items of a braced list are evaluated in order.
    const CatalogEntry entry{{in.fixed<int64_t>(), in.fixed<uint64_t>()},
                             in.fixed<double>(),
                             in.fixed<uint64_t>(),
                             in.fixed<uint64_t>()};
    expect(steps.empty() || steps.back().id.step < entry.id.step, "steps are out of order");
    steps.push_back(entry);
  }
  return std::span(steps).last(count);
}

void encode_bundled(std::span<const CatalogEntry> steps, ByteWriter& out) {
  for (const CatalogEntry& entry : steps) out.fixed<uint8_t>(entry.id.is_bundled);
}

void decode_bundled(ByteReader& in, std::span<CatalogEntry> steps) {
  for (CatalogEntry& entry : steps) entry.id.is_bundled = in.varint_up_to(1) == 1;
}

void encode_parts(const Catalog& catalog, ByteWriter& out) {
  NamedParts parts = catalog.parts;
  ByteWriter data;
  encode_bundled(catalog.steps, data);
  for (const StepId& id : catalog.obsolete) data.fixed<uint8_t>(id.is_bundled);
  if (std::ranges::count(data.bytes(), 1) > 0) parts.add("bundled", Need::required, data.bytes());
  data.clear();
  for (const CatalogPage& page : catalog.pages) data.fixed(page);
  if (!catalog.pages.empty()) parts.add("pages", Need::required, data.bytes());
  parts.encode(out);
}

void decode_parts(ByteReader& in, Catalog& catalog) {
  catalog.parts = NamedParts::decode(in);
  if (const auto data = catalog.parts.take("bundled")) {
    ByteReader flags(*data);
    decode_bundled(flags, catalog.steps);
    for (StepId& id : catalog.obsolete) id.is_bundled = flags.varint_up_to(1) == 1;
  }
  if (const auto data = catalog.parts.take("pages")) {
    for (ByteReader pages(*data); !pages.rest().empty();)
      catalog.pages.push_back(pages.fixed<CatalogPage>());
  }
  expect(catalog.pages.empty() || catalog.steps.empty() ||
             catalog.pages.back().last_step < catalog.steps.front().id.step,
         "steps are out of order");
  catalog.parts.expect_none_required();
}

}  // namespace

Buffer CatalogPage::encode(std::span<const CatalogEntry> entries) {
  ByteWriter out;
  encode_steps(entries, out);
  encode_bundled(entries, out);
  return seal(kPageMagic, kFormatVersion, out.bytes());
}

void CatalogPage::decode(Bytes file, std::vector<CatalogEntry>& entries) const {
  ByteReader in(unseal(kPageMagic, file).body);
  const std::span<CatalogEntry> own = decode_steps(in, entries);
  decode_bundled(in, own);
  expect(sealed_checksum(file) == checksum && own.size() == steps && steps > 0 &&
             own.back().id.step == last_step,
         "it is not the one that the catalog lists");
}

std::vector<StepId> Catalog::homes() const {
  std::vector<StepId> homes;
  for (const CatalogEntry& entry : steps) {
    if (homes.empty() || homes.back() != entry.id.home()) homes.push_back(entry.id.home());
  }
  std::ranges::sort(homes);
  homes.erase(std::unique(homes.begin(), homes.end()), homes.end());
  return homes;
}

bool Catalog::ends_before(int64_t step) const {
  if (!steps.empty()) return steps.back().id.step < step;
  return pages.empty() || pages.back().last_step < step;
}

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
  const std::vector<StepId> before = homes();
  std::erase_if(steps, [&](const CatalogEntry& entry) { return chosen(entry.id); });
  std::ranges::set_difference(before, homes(), std::back_inserter(obsolete));
}

Buffer Catalog::encode() const {
  ByteWriter out;
  out.fixed(writer);
  out.varint(sequence);
  schema.encode(out);
  attributes.encode(out);
  encode_steps(steps, out);
  if (version > 1 || !obsolete.empty()) out.varint(obsolete.size());
  for (const StepId& id : obsolete) {
    out.fixed(id.step);
    out.fixed(id.attempt);
  }
  if (version > 1) encode_parts(*this, out);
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
  decode_steps(in, catalog.steps);
  if (!in.rest().empty()) catalog.obsolete.resize(in.count(2 * sizeof(uint64_t)));
  for (StepId& id : catalog.obsolete) {
    id.step = in.fixed<int64_t>();
    id.attempt = in.fixed<uint64_t>();
  }
  if (version > 1) decode_parts(in, catalog);
  return catalog;
}

}  // namespace riffle
