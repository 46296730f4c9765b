// The envelope of catalogs and manifests, which every format version keeps:
//
//   magic (8 bytes) | format version (u32) | body | XXH3 of all that precedes (u64)
#pragma once

#include <string_view>

#include "formats/base/bytes.h"

namespace riffle {

// The version that is written, and the highest that is read. Each file states its own.
constexpr uint32_t kFormatVersion = 2;
constexpr std::string_view kCatalogMagic = "RIFFLE-C";
constexpr std::string_view kManifestMagic = "RIFFLE-M";
constexpr std::string_view kBundleMagic = "RIFFLE-B";
constexpr std::string_view kPageMagic = "RIFFLE-P";

Buffer seal(std::string_view magic, uint32_t version, Bytes body);

struct Unsealed {
  uint32_t version;
  Bytes body;
};
// Fails with RIFFLE_DAMAGED or RIFFLE_NEWER_FORMAT.
Unsealed unseal(std::string_view magic, Bytes file);

// Of a file that seal made or unseal accepted.
inline uint64_t sealed_checksum(Bytes file) { return load<uint64_t>(file.last(8).data()); }

}  // namespace riffle
