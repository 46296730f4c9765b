#include "formats/dataset/manifest_file.h"

#include <algorithm>

namespace riffle {

ManifestFile::ManifestFile(const StepId& home, Buffer bytes)
    : home_(home), bytes_(std::move(bytes)) {
  if (!home.is_bundled) {
    places_.push_back({home.step, {0, bytes_.size()}});
    return;
  }
  for (ByteReader in(unseal(kBundleMagic, bytes_).body); !in.rest().empty();) {
    const auto step = in.fixed<int64_t>();
    const Bytes manifest = in.blob();
    expect(places_.empty() || places_.back().step < step, "steps are out of order");
    places_.push_back(
        {step, {static_cast<uint64_t>(manifest.data() - bytes_.data()), manifest.size()}});
  }
  expect(!places_.empty(), "it has no step");
}

void ManifestFile::add(const StepId& id, Buffer manifest, Buffer& body) {
  if (!id.is_bundled) {
    body = std::move(manifest);
    return;
  }
  ByteWriter item;
  item.fixed(id.step);
  item.blob(manifest);
  body.insert(body.end(), item.bytes().begin(), item.bytes().end());
}

Buffer ManifestFile::seal_file(const StepId& home, Buffer body) {
  return home.is_bundled ? seal(kBundleMagic, kFormatVersion, body) : std::move(body);
}

LoadedManifest ManifestFile::load(int64_t step) const {
  const auto place = std::ranges::lower_bound(places_, step, {}, &Place::step);
  expect(place != places_.end() && place->step == step, "it lacks the step");
  const Bytes file = bytes().subspan(place->extent.offset, place->extent.size);
  Manifest manifest = Manifest::decode(file);
  expect(manifest.id == StepId{step, home_.attempt, home_.is_bundled},
         "it belongs to another step");
  const CatalogEntry entry{manifest.id, manifest.time, manifest.records, sealed_checksum(file)};
  return {std::move(manifest), entry};
}

void ManifestFile::for_each(FunctionRef<void(const LoadedManifest&)> visit) const {
  Values attributes;
  for (const Place& place : places_) {
    LoadedManifest loaded = load(place.step);
    attributes.set_all(loaded.manifest.dataset_attributes);
    loaded.manifest.dataset_attributes = attributes;
    visit(loaded);
  }
}

}  // namespace riffle
