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
  ByteReader in(payload);
  places_.resize(fields_.size());
  words_.clear();
  plain_size_ = 0;
  size_t bits = 0;
  size_t extras = 0;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const riffle_type type = fields_[i].type;
    if (!is_numeric(type)) {
      places_[i] = std::exchange(plain_size_, plain_size_ + rows_ * type_size(type));
      continue;
    }
    places_[i] = words_.size();
    for (size_t word = 0; word < words_of(type); ++word) {
      words_.emplace_back(in.raw(kWordHeaderSize).data(), rows_, bits, extras);
    }
  }
  stream_ = in.raw(stream_size(bits)).data();
  extras_ = in.raw(extras * sizeof(uint32_t)).data();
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
      is_packed_ ? StridedValues::column(&plain_[places_[field]], wanted.size())
                 : StridedValues{&plain_[wanted.offset - fields_.front().offset],
                                 static_cast<ptrdiff_t>(size_of(fields_)), wanted.size()};
  values.from(first).copy(count, out, values.size);
}

void RecordBlock::unpack(size_t field, size_t first, size_t count, uint8_t* out) const {
  const riffle_type type = fields_[field].type;
  const size_t size = type_size(type);
  const PackedWords* words = &words_[places_[field]];
  const size_t end = whole_octets(first + count);
  const auto start_of = [first](const PackedWords& packed) {
    return packed.is_sequential() ? 0 : first - first % kOctet;
  };
  if (size == sizeof(uint32_t) && start_of(*words) == first && end == first + count) {
    return words->unpack(*kernels_, stream_, extras_, type, first, count,
                         reinterpret_cast<uint32_t*>(out));
  }

  // Each is indexed by row.
  alignas(64) std::array<std::array<uint32_t, kMostPackedRows>, 2> halves;
  for (size_t half = 0; half < words_of(type); ++half) {
    const size_t start = start_of(words[half]);
    words[half].unpack(*kernels_, stream_, extras_, type, start, end - start, &halves[half][start]);
  }
  if (size == sizeof(uint64_t)) return join(&halves[0][first], &halves[1][first], count, out);
  (size == 4   ? narrow<uint32_t>
   : size == 2 ? narrow<uint16_t>
               : narrow<uint8_t>)(&halves[0][first], count, out);
}

}  // namespace riffle
