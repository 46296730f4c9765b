#include "formats/block/record_encoder.h"

#include <snappy.h>

namespace riffle {
namespace {

bool has_bytes(std::span<const Field> fields) {
  return std::ranges::any_of(fields, [](const Field& field) { return is_bytes(field.type); });
}

size_t records_size(const Schema& schema, size_t rows) {
  return rows * schema.record_size() + 2 * kGroupBytes;
}

// Packing is tried in place, and may come out larger than the values.
size_t encoded_size(const Schema& schema, size_t rows) {
  return (rows < kOctet ? rows : whole_octets(rows)) * schema.record_size() +
         schema.fields().size() * (2 * kWordHeaderSize + 1) + 2 * stream_size(1);
}

// Extra words are chosen only where they save more than they take.
size_t extras_size(const Schema& schema, size_t rows) {
  return std::min(2 * kOctet * sizeof(uint32_t) * schema.fields().size(),
                  whole_octets(rows) * schema.record_size());
}

size_t compressed_size(const Schema& schema, Compression compression, size_t rows) {
  const bool needed =
      compression == Compression::snappy ||
      (compression == Compression::automatic && (rows < kOctet || has_bytes(schema.fields())));
  return needed ? snappy::MaxCompressedLength(rows * schema.record_size()) : 0;
}

}  // namespace

// Gives the words at one offset of all records as an array, and takes their neighbours with them.
// The last record is repeated to fill an octet.
class RecordEncoder::Words {
 public:
  Words(const WordKernels& kernels, const uint8_t* records, size_t record_size, size_t rows)
      : packer(kernels),
        kernels_(kernels),
        records_(records),
        record_size_(record_size),
        rows_(rows),
        stride_(whole_octets(rows) + kOctet) {}

  // Of a narrow field, the words are its values. Offsets do not descend from call to call.
  const uint32_t* at(size_t offset, riffle_type type) {
    if (offset >= end_ || (end_ - offset) % sizeof(uint32_t) != 0) transpose(offset);
    uint32_t* words = &arrays_[(kOctet - (end_ - offset) / sizeof(uint32_t)) * stride_];
    if (type_size(type) >= sizeof(uint32_t)) return words;
    const auto spare = static_cast<unsigned>(32 - 8 * type_size(type));
    const uint32_t sign = is_unsigned(type) ? 0 : kWordSign >> spare;
    for (size_t i = 0, end = whole_octets(rows_); i < end; ++i) {
      words[i] = ((words[i] << spare >> spare) ^ sign) - sign;
    }
    return words;
  }

  WordPacker packer;

 private:
  void transpose(size_t offset) {
    end_ = offset + kOctet * sizeof(uint32_t);
    const size_t whole = rows_ - rows_ % kOctet;
    kernels_.transpose(records_ + offset, record_size_, whole, arrays_.data(), stride_);
    for (size_t row = whole; row < whole_octets(rows_); ++row) {
      const uint8_t* first = records_ + std::min(row, rows_ - 1) * record_size_ + offset;
      for (size_t word = 0; word < kOctet; ++word) {
        arrays_[word * stride_ + row] = load<uint32_t>(first + word * sizeof(uint32_t));
      }
    }
  }

  const WordKernels& kernels_;
  const uint8_t* records_;
  size_t record_size_;
  size_t rows_;
  size_t stride_;  // the extra octet keeps the arrays from competing for the same sets of the cache
  size_t end_ = 0;  // of the words that are held, in a record
  alignas(64) std::array<uint32_t, kOctet*(kMostPackedRows + kOctet)> arrays_;
};

RecordEncoder::RecordEncoder(const Schema& schema, std::span<const FieldHint> hints,
                             Compression compression, size_t most_rows, const WordKernels& kernels)
    : schema_(schema),
      hints_(hints),
      compression_(compression),
      kernels_(kernels),
      records_(records_size(schema, most_rows)),
      encoded_(encoded_size(schema, most_rows)),
      compressed_(compressed_size(schema, compression, most_rows)),
      payloads_(schema.fields().size()),
      shares_(schema.fields().size()),
      field_bytes_(schema.fields().size()) {
  extras_.reserve(extras_size(schema, most_rows));
}

size_t RecordEncoder::memory(const Schema& schema, Compression compression, size_t most_rows) {
  return records_size(schema, most_rows) + encoded_size(schema, most_rows) +
         extras_size(schema, most_rows) + compressed_size(schema, compression, most_rows) +
         schema.fields().size() * (sizeof(Bytes) + 2 * sizeof(uint64_t));
}

// Compresses in place if that pays, and adds the byte that says whether it did.
size_t RecordEncoder::end_plain(uint8_t* values, size_t size, bool try_snappy) {
  BlockEncoding encoding = BlockEncoding::raw;
  if (try_snappy && !compressed_.empty()) {
    size_t reduced = 0;
    snappy::RawCompress(reinterpret_cast<const char*>(values), size,
                        reinterpret_cast<char*>(compressed_.data()), &reduced);
    // Snappy costs several times all other work on a block, so by default it must save a third.
    if (reduced <= (compression_ == Compression::automatic ? size * 2 / 3 : size)) {
      std::memcpy(values, compressed_.data(), reduced);
      size = reduced;
      encoding = BlockEncoding::snappy;
      used_snappy_ = true;
    }
  }
  store(values + size, encoding);
  return size + 1;
}

size_t RecordEncoder::store_plain(size_t first, size_t count, bool try_snappy, uint8_t* values) {
  const size_t row_size = count == 1 ? schema_.fields()[first].size() : schema_.record_size();
  const size_t size = end_plain(values, rows_ * row_size, try_snappy);
  for (size_t field = first; field < first + count; ++field) {
    shares_[field] = (size - 1) * schema_.fields()[field].size() / row_size;
  }
  return size;
}

size_t RecordEncoder::add_arrays(size_t first, size_t count, uint8_t* out) {
  size_t whole = 0;
  for (const Field& field : fields_of(first, count)) {
    if (!is_bytes(field.type)) continue;
    field.in(records(), schema_.record_size()).copy(rows_, out + whole, field.size());
    whole += rows_ * field.size();
  }
  if (whole == 0) return 0;
  const size_t size = end_plain(out, whole, try_snappy_);
  for (size_t field = first; field < first + count; ++field) {
    const riffle_type type = schema_.fields()[field].type;
    if (is_bytes(type)) shares_[field] = (size - 1) * rows_ * type_size(type) / whole;
  }
  return size;
}

size_t RecordEncoder::pack(size_t first, size_t count, Words& words, uint8_t* out) {
  uint8_t* stream = out;
  for (const Field& field : fields_of(first, count)) {
    if (is_numeric(field.type)) stream += words_of(field.type) * kWordHeaderSize;
  }
  std::fill_n(stream, stream_size(1), 0);
  uint8_t* header = out;
  size_t bits = 0;
  const size_t rows_for_word = divide_up(rows_ * sizeof(uint32_t), schema_.record_size());
  extras_.clear();
  for (size_t number = first; number < first + count; ++number) {
    const riffle_type type = schema_.fields()[number].type;
    if (!is_numeric(type)) continue;
    const FieldHint hint = hints_.empty() ? FieldHint() : hints_[number];
    shares_[number] = 0;
    for (size_t word = 0; word < words_of(type); ++word, header += kWordHeaderSize) {
      const bool highest = word + 1 == words_of(type);
      coming_.prefetch_next(rows_for_word);
      WordPacker& packer = words.packer;
      packer.choose(words.at(schema_.fields()[number].offset + word * sizeof(uint32_t), type),
                    whole_octets(rows_), type,
                    {highest && is_integer(type) && !is_unsigned(type), highest && is_float(type),
                     hint.is_sorted, highest && hint.is_fixed_point});
      packer.write_header(header);
      bits = packer.pack(stream, bits);
      const Bytes extras = packer.extras();
      extras_.insert(extras_.end(), extras.begin(), extras.end());
      shares_[number] += packer.size();
    }
  }
  uint8_t* end = std::ranges::copy(extras_, stream + stream_size(bits)).out;
  end += add_arrays(first, count, end);
  store(end++, BlockEncoding::packed);
  return static_cast<size_t>(end - out);
}

void RecordEncoder::encode(size_t rows, size_t groups, bool try_snappy, ComingRows coming) {
  rows_ = rows;
  coming_ = coming;
  try_snappy_ =
      compression_ == Compression::snappy || (compression_ == Compression::automatic && try_snappy);
  used_snappy_ = false;
  const bool packs =
      (compression_ == Compression::automatic || compression_ == Compression::packed) &&
      rows >= kOctet;
  Words words(kernels_, records(), schema_.record_size(), rows);
  const size_t count = schema_.fields().size() / groups;
  uint8_t* out = encoded_.data();
  for (size_t group = 0; group < groups; ++group) {
    const Field& field = schema_.fields()[group];
    const size_t plain_size = rows * (groups == 1 ? schema_.record_size() : field.size());
    const bool packed = packs && (count > 1 || is_numeric(field.type));
    size_t size = packed ? pack(group, count, words, out) : 0;
    if (!packed || size > plain_size) {
      if (groups == 1) {
        out = records();
      } else {
        field.in(records(), schema_.record_size()).copy(rows, out, field.size());
      }
      size = store_plain(group, count, try_snappy_ && !packed, out);
    }
    payloads_[group] = {out, size};
    out += size;
  }
  coming_.prefetch_rest();
  for (size_t field = 0; field < shares_.size(); ++field) field_bytes_[field] += shares_[field];
}

}  // namespace riffle
