// Turns packed records into blocks: one for all their fields, or one for each.
#pragma once

#include "formats/base/prefetch.h"
#include "formats/block/record_block.h"

namespace riffle {

// In the order of the option's values.
enum class Compression { automatic, none, snappy, packed };

// What helps to pack a field; see WordHint.
struct FieldHint {
  bool is_sorted = false;
  bool is_fixed_point = false;
};

// Holds the records of one block, and their payloads.
class RecordEncoder {
 public:
  // `hints` is empty, or has one for each field. It and `schema` outlive the encoder.
  RecordEncoder(const Schema& schema, std::span<const FieldHint> hints, Compression compression,
                size_t most_rows, const WordKernels& kernels = vector_kernels().words);
  // About what the constructor allocates.
  static size_t memory(const Schema& schema, Compression compression, size_t most_rows);

  // Where to put the records. It starts a cache line, and kGroupBytes after them are readable.
  uint8_t* records() {
    return records_.data() + -reinterpret_cast<uintptr_t>(records_.data()) % 64;
  }

  // `groups` is 1 or the number of fields. No payload is more than a byte larger than its values.
  // It allocates nothing but what Snappy does.
  // Unless `try_snappy` is set, automatic compression only packs. The `coming` rows are
  // prefetched meanwhile.
  void encode(size_t rows, size_t groups, bool try_snappy, ComingRows coming = {});
  Bytes payload(size_t group) const { return payloads_[group]; }
  bool used_snappy() const { return used_snappy_; }

  // What each field has taken of all payloads so far. Snappy's savings are shared out by size.
  std::span<const uint64_t> field_bytes() const { return field_bytes_; }

 private:
  class Words;

  std::span<const Field> fields_of(size_t first, size_t count) const {
    return std::span(schema_.fields()).subspan(first, count);
  }
  // Each writes a payload of `count` fields from `first` on, notes their shares, and returns its
  // size.
  size_t pack(size_t first, size_t count, Words& words, uint8_t* out);
  size_t add_arrays(size_t first, size_t count, uint8_t* out);
  size_t store_plain(size_t first, size_t count, bool try_snappy, uint8_t* values);
  size_t end_plain(uint8_t* values, size_t size, bool try_snappy);

  const Schema& schema_;
  std::span<const FieldHint> hints_;
  Compression compression_;
  const WordKernels& kernels_;
  Buffer records_;
  Buffer encoded_;
  Buffer compressed_;
  Buffer extras_;
  std::vector<Bytes> payloads_;
  std::vector<size_t> shares_;  // of the payload being written, for each field
  std::vector<uint64_t> field_bytes_;
  size_t rows_ = 0;
  ComingRows coming_;
  bool try_snappy_ = false;
  bool used_snappy_ = false;
};

}  // namespace riffle
