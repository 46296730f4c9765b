// A block of records: packed rows, perhaps compressed, and then one byte that says how.
#pragma once

#include "formats/base/bytes.h"

namespace riffle {

enum class BlockEncoding : uint8_t { raw = 0, snappy = 1, packed_pointers = 2 };

// Small enough that a narrow query or one ID reads little else; large enough that checksum, index
// and zone maps cost under 2%.
constexpr size_t kRecordBlockSize = 8 * kKiB;

constexpr size_t rows_in_block(size_t record_size) {
  return record_size < kRecordBlockSize ? kRecordBlockSize / record_size : 1;
}

// Turns the `size` bytes of rows at `block` into a payload in place, and returns its size, which is
// at most size + 1. They are compressed if that leaves at most `worthwhile` bytes; 0 does not try.
size_t encode_record_block(uint8_t* block, size_t size, size_t worthwhile);

// The rows of a payload, which must come to `size` bytes. They stay in the payload if it is raw,
// and are otherwise put in `scratch`.
Bytes decode_record_block(Bytes payload, size_t size, Buffer& scratch);

// Splits a payload's encoding off. Fails with RIFFLE_NEWER_FORMAT for one that is unknown.
BlockEncoding take_encoding(Bytes& payload);

}  // namespace riffle
