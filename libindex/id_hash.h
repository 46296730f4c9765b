// What the ID index knows of an ID: which log owns it, and a fingerprint. Part of the format.
#pragma once

#include "formats/base/checksum.h"
#include "formats/schema/schema.h"

namespace riffle {

// A record's ID: the field's bits, with zeros above them whether or not it is signed.
inline uint64_t id_at(const Field& id, const uint8_t* record) {
  const bool wide = id.type == RIFFLE_I64 || id.type == RIFFLE_U64;
  return wide ? load<uint64_t>(record + id.offset) : load<uint32_t>(record + id.offset);
}

struct IdHash {
  uint64_t bits;

  explicit IdHash(uint64_t id) : bits(mix_bits(id + 0x9e3779b97f4a7c15)) {}
  uint32_t owner(uint32_t logs) const { return static_cast<uint32_t>((bits >> 32) * logs >> 32); }
  // An ID run's keys are fingerprints shifted right by its key_shift.
  uint32_t fingerprint() const { return static_cast<uint32_t>(bits); }
};

}  // namespace riffle
