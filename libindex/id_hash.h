// What the ID index knows of an ID: which log owns it, and a fingerprint. Part of the format.
#pragma once

#include "formats/base/checksum.h"
#include "formats/schema/schema.h"

namespace riffle {

// An ID is its field's bits, with zeros above them whether or not it is signed.
inline void extract_ids(StridedValues values, size_t count, uint64_t* __restrict ids) {
  if (values.size == sizeof(uint64_t)) {
    return values.copy(count, reinterpret_cast<uint8_t*>(ids), sizeof(uint64_t));
  }
  for (size_t i = 0; i < count; ++i) ids[i] = load<uint32_t>(values[i]);
}

struct IdHash {
  uint64_t bits;

  explicit IdHash(uint64_t id) : bits(mix_bits(id + 0x9e3779b97f4a7c15)) {}
  uint32_t owner(uint32_t logs) const { return static_cast<uint32_t>((bits >> 32) * logs >> 32); }
  // An ID run's keys are fingerprints shifted right by its key_shift.
  uint32_t fingerprint() const { return static_cast<uint32_t>(bits); }
};

}  // namespace riffle
