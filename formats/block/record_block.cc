#include "formats/block/record_block.h"

#include <snappy.h>

namespace riffle {
namespace {

size_t size_of(std::span<const Field> fields) {
  return fields.back().offset + fields.back().size() - fields.front().offset;
}

template <typename Narrow>
void narrow(const uint32_t* words, size_t count, uint8_t* __restrict out) {
  for (size_t i = 0; i < count; ++i) store(out + i * sizeof(Narrow), static_cast<Narrow>(words[i]));
}

void join(const uint32_t* low, const uint32_t* high, size_t count, uint8_t* __restrict out) {
  for (size_t i = 0; i < count; ++i) {
    store(out + i * sizeof(uint64_t), low[i]);
    store(out + i * sizeof(uint64_t) + sizeof(uint32_t), high[i]);
  }
}

}  // namespace

BlockEncoding take_encoding(Bytes& payload) {
  expect(!payload.empty(), "a block is empty");
  const auto encoding = static_cast<BlockEncoding>(payload.back());
  if (encoding > BlockEncoding::packed) {
    fail(RIFFLE_NEWER_FORMAT, "a block has encoding ", payload.back(),
         ", which needs a later version of Riffle");
  }
  payload = payload.first(payload.size() - 1);
  return encoding;
}

void RecordBlock::open(Bytes payload, std::span<const Field> fields, size_t rows) {
  fields_ = fields;
  rows_ = rows;
  BlockEncoding encoding = take_encoding(payload);
  is_packed_ = encoding == BlockEncoding::packed;
  plain_ = payload;
  plain_size_ = rows * size_of(fields);
  if (is_packed_) {
    open_packed(payload);
    encoding = plain_size_ == 0 ? BlockEncoding::raw : take_encoding(plain_);
  }
  is_compressed_ = encoding == BlockEncoding::snappy;
  expect(is_compressed_ || encoding == BlockEncoding::raw, "a block does not hold records");
  expect(is_compressed_ || plain_.size() == plain_size_, "a block has the wrong number of records");
}

void RecordBlock::open_packed(Bytes payload) {
  expect(rows_ <= kMostPackedRows, "a packed block has too many records");
  places_.resize(fields_.size());
  const size_t rows = rows_;
  Place next{0, 0, 0};
  size_t plain_size = 0;
  Place* place = places_.data();
  for (const Field& field : fields_) {
    *place++ = next;
    if (!is_numeric(field.type)) {
      place[-1].offset = std::exchange(plain_size, plain_size + rows * field.size());
      continue;
    }
    const bool is_wide = words_of(field.type) == 2;
    expect(next.offset + (is_wide ? 2 : 1) * kWordHeaderSize <= payload.size(),
           "a packed block is cut off");
    next.take_words(payload.data(), rows);
    if (is_wide) next.take_words(payload.data(), rows);
  }
  plain_size_ = plain_size;
  ByteReader in(payload);
  headers_ = in.raw(next.offset).data();
  stream_ = in.raw(stream_size(next.bit)).data();
  extras_ = in.raw(next.extra * sizeof(uint32_t)).data();
  plain_ = in.rest();
}

void RecordBlock::decompress() {
  if (!is_compressed_) return;
  const auto* compressed = reinterpret_cast<const char*>(plain_.data());
  size_t claimed = 0;
  expect(snappy::GetUncompressedLength(compressed, plain_.size(), &claimed) &&
             claimed == plain_size_ && claimed <= kMiB,
         "a compressed block has the wrong size");
  decompressed_.resize(plain_size_);
  expect(snappy::RawUncompress(compressed, plain_.size(),
                               reinterpret_cast<char*>(decompressed_.data())),
         "a block does not decompress");
  plain_ = decompressed_;
  is_compressed_ = false;
}

void RecordBlock::decode(size_t field, size_t first, size_t count, uint8_t* out) {
  const Field& wanted = fields_[field];
  if (is_packed_ && is_numeric(wanted.type)) return unpack(field, first, count, out);
  decompress();
  const StridedValues values =
      is_packed_ ? StridedValues::column(&plain_[places_[field].offset], wanted.size())
                 : StridedValues{&plain_[wanted.offset - fields_.front().offset],
                                 static_cast<ptrdiff_t>(size_of(fields_)), wanted.size()};
  values.from(first).copy(count, out, values.size);
}

void RecordBlock::unpack(size_t field, size_t first, size_t count, uint8_t* out) const {
  const riffle_type type = fields_[field].type;
  const size_t size = type_size(type);
  Place place = places_[field];
  const PackedWords low = place.take_words(headers_, rows_);
  const size_t end = whole_octets(first + count);
  const auto start_of = [first](const PackedWords& packed) {
    return packed.is_sequential() ? 0 : first - first % kOctet;
  };
  if (size == sizeof(uint32_t) && start_of(low) == first && end == first + count) {
    return low.unpack(*kernels_, stream_, extras_, type, first, count,
                      reinterpret_cast<uint32_t*>(out));
  }

  // Each is indexed by row.
  alignas(64) std::array<std::array<uint32_t, kMostPackedRows>, 2> halves;
  const auto unpack_half = [&](const PackedWords& words, size_t half) {
    const size_t start = start_of(words);
    words.unpack(*kernels_, stream_, extras_, type, start, end - start, &halves[half][start]);
  };
  unpack_half(low, 0);
  if (words_of(type) == 2) unpack_half(place.take_words(headers_, rows_), 1);
  if (size == sizeof(uint64_t)) return join(&halves[0][first], &halves[1][first], count, out);
  (size == 4   ? narrow<uint32_t>
   : size == 2 ? narrow<uint16_t>
               : narrow<uint8_t>)(&halves[0][first], count, out);
}

}  // namespace riffle
