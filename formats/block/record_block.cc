#include "formats/block/record_block.h"

#include <snappy.h>

namespace riffle {

size_t encode_record_block(uint8_t* block, size_t size, size_t worthwhile) {
  BlockEncoding encoding = BlockEncoding::raw;
  if (worthwhile > 0) {
    // Above snappy::MaxCompressedLength of the largest block.
    std::array<char, RIFFLE_MAX_RECORD_SIZE * 5 / 4> packed;
    size_t packed_size = 0;
    snappy::RawCompress(reinterpret_cast<const char*>(block), size, packed.data(), &packed_size);
    if (packed_size <= std::min(worthwhile, size)) {
      std::memcpy(block, packed.data(), packed_size);
      size = packed_size;
      encoding = BlockEncoding::snappy;
    }
  }
  store(block + size, encoding);
  return size + 1;
}

BlockEncoding take_encoding(Bytes& payload) {
  expect(!payload.empty(), "a block is empty");
  const auto encoding = static_cast<BlockEncoding>(payload.back());
  if (encoding > BlockEncoding::packed_pointers) {
    fail(RIFFLE_NEWER_FORMAT, "a block has encoding ", payload.back(),
         ", which needs a later version of Riffle");
  }
  payload = payload.first(payload.size() - 1);
  return encoding;
}

Bytes decode_record_block(Bytes payload, size_t size, Buffer& scratch) {
  const BlockEncoding encoding = take_encoding(payload);
  if (encoding == BlockEncoding::raw) {
    expect(payload.size() == size, "a block has the wrong number of records");
    return payload;
  }
  expect(encoding == BlockEncoding::snappy, "a block does not hold records");
  const auto* packed = reinterpret_cast<const char*>(payload.data());
  size_t claimed = 0;
  expect(snappy::GetUncompressedLength(packed, payload.size(), &claimed) && claimed == size &&
             size <= kMiB,
         "a compressed block has the wrong size");
  scratch.resize(size);
  expect(snappy::RawUncompress(packed, payload.size(), reinterpret_cast<char*>(scratch.data())),
         "a block does not decompress");
  return scratch;
}

}  // namespace riffle
