// Any bytes as the body of a manifest or a catalog of each version, and as a sealed file.
#include "formats/dataset/catalog.h"
#include "formats/dataset/sealed_file.h"
#include "tests/fuzz/decoder_harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace riffle;
  const Bytes bytes(data, size);
  accepted([&] { unseal(kManifestMagic, bytes); });
  for (uint32_t version = 1; version <= kFormatVersion; ++version) {
    check_round_trip(seal(kCatalogMagic, version, bytes), Catalog::decode);
    check_round_trip(seal(kManifestMagic, version, bytes), [](Bytes file) {
      Manifest manifest = Manifest::decode(file);
      insist(manifest.info().find("records") != nullptr);
      for (const LogEntry& log : manifest.logs) insist(log.place.file_end(log.size) >= log.size);
      return manifest;
    });
  }
  return 0;
}
