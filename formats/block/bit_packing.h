// Numbers packed at a fixed width, least significant bit first, and sorted keys as packed deltas.
#pragma once

#include "formats/base/bytes.h"
#include "formats/schema/key_order.h"

namespace riffle {

// Encoders may overwrite this many bytes after what they produce.
constexpr size_t kPackingSlack = 64;

// The width that holds `bits`: 0 to 56, or 64, so that one load reaches any number.
constexpr unsigned packing_width(uint64_t bits) {
  const auto width = static_cast<unsigned>(std::bit_width(bits));
  return width > 56 ? 64 : width;
}

constexpr size_t packed_size(size_t count, unsigned width) { return (count * width + 7) / 8; }

// Returns the end of the output.
uint8_t* pack_bits(std::span<const uint64_t> values, unsigned width, uint8_t* out);
void unpack_bits(ByteReader& in, unsigned width, std::span<uint64_t> values);

// The first key as a varint, then the deltas in groups, each with a byte for its width.
constexpr size_t kDeltaGroup = 64;

constexpr size_t most_sorted_size(size_t count) {
  return kMaxVarintSize + count * sizeof(Key) + divide_up(count, kDeltaGroup) + kPackingSlack;
}

// There is at least one key.
uint8_t* pack_sorted(std::span<const Key> keys, uint8_t* out);
void unpack_sorted(ByteReader& in, std::span<Key> keys);

}  // namespace riffle
