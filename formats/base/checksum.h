// Checksums. A log is a sequence of frames, each a payload and then its checksum.
#pragma once

#include "formats/base/bytes.h"
#include "formats/base/vector_kernels.h"

namespace riffle {

constexpr size_t kChecksumSize = sizeof(uint64_t);

inline uint64_t hash_bytes(Bytes bytes) {
  return vector_kernels().xxh3(bytes.data(), bytes.size());
}

// A bijection that spreads every bit over all others: the finaliser of SplitMix64.
constexpr uint64_t mix_bits(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// A frame's checksum depends on where it belongs, so a swapped file or a misplaced write fails too.
constexpr uint64_t log_salt(uint64_t attempt, uint32_t log) { return mix_bits(attempt + log); }

constexpr uint64_t frame_checksum(uint64_t payload_hash, uint64_t salt, uint64_t offset) {
  return payload_hash ^ mix_bits(salt + offset);
}

}  // namespace riffle
