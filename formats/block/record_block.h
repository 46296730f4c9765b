// A block of records, or of one field of them: the values in some encoding, and then one byte that
// says which.
#pragma once

#include "formats/block/packed_words.h"
#include "formats/schema/schema.h"

namespace riffle {

enum class BlockEncoding : uint8_t { raw = 0, snappy = 1, packed_pointers = 2, packed = 3 };

// Splits a payload's encoding off. Fails with RIFFLE_NEWER_FORMAT for one that is unknown.
BlockEncoding take_encoding(Bytes& payload);

// Decodes a block a field at a time. It can be opened again and again, and keeps its memory.
class RecordBlock {
 public:
  explicit RecordBlock(const WordKernels& kernels = vector_kernels().words) : kernels_(&kernels) {}

  // The payload holds these consecutive fields of `rows` records. Both outlive its use.
  void open(Bytes payload, std::span<const Field> fields, size_t rows);
  // After this, nothing can fail.
  void decompress();

  // Gives the values of rows `first` to `first + count - 1` as an array, which is aligned to their
  // type. `field` counts from the block's first.
  void decode(size_t field, size_t first, size_t count, uint8_t* out);

 private:
  // Where a field of a packed block starts.
  struct Place {
    size_t offset;  // among the headers, or for bytes in plain_
    size_t bit;
    size_t extra;

    // Checks the words that start here, and moves past them.
    PackedWords take_words(const uint8_t* headers, size_t rows) {
      return {headers + std::exchange(offset, offset + kWordHeaderSize), rows, bit, extra};
    }
  };

  void open_packed(Bytes payload);
  void unpack(size_t field, size_t first, size_t count, uint8_t* out) const;

  const WordKernels* kernels_;
  std::span<const Field> fields_;
  size_t rows_ = 0;
  bool is_packed_ = false;

  // What is not packed: whole records, or else the arrays of the bytesN fields.
  Bytes plain_;
  size_t plain_size_ = 0;
  bool is_compressed_ = false;
  Buffer decompressed_;

  std::vector<Place> places_;
  const uint8_t* headers_ = nullptr;
  const uint8_t* stream_ = nullptr;
  const uint8_t* extras_ = nullptr;
};

}  // namespace riffle
