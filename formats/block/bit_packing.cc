#include "formats/block/bit_packing.h"

#include <utility>

#include "formats/base/word_kernels.h"

namespace riffle {
namespace {

// Eight numbers fill a whole number of bytes. With the width a constant, so is every shift.
template <unsigned kWidth>
void pack_octets(const uint64_t* values, size_t octets, uint8_t* out) {
  for (; octets > 0; --octets, values += kOctet, out += kWidth) {
    uint64_t word = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < kOctet; ++i) {
      const unsigned bit = i * kWidth % 64;
      word |= values[i] << bit;
      if (bit + kWidth >= 64) {
        store(out + i * kWidth / 64 * 8, word);
        word = bit == 0 ? 0 : values[i] >> (64 - bit) % 64;
      }
    }
    if (kWidth % 8 != 0) store(out + kWidth / 8 * 8, word);
  }
}

// Reads up to 8 bytes past the octets.
template <unsigned kWidth>
void unpack_octets(const uint8_t* in, size_t octets, uint64_t* values) {
  constexpr uint64_t kMask = kWidth == 64 ? ~uint64_t{0} : (uint64_t{1} << kWidth % 64) - 1;
  for (; octets > 0; --octets, values += kOctet, in += kWidth) {
#pragma GCC unroll 8
    for (unsigned i = 0; i < kOctet; ++i) {
      values[i] = load<uint64_t>(in + i * kWidth / 8) >> (i * kWidth % 8) & kMask;
    }
  }
}

struct Codec {
  void (*pack)(const uint64_t*, size_t, uint8_t*);
  void (*unpack)(const uint8_t*, size_t, uint64_t*);
};

template <unsigned... kWidths>
constexpr auto make_codecs(std::integer_sequence<unsigned, kWidths...>) {
  return std::array{Codec{pack_octets<kWidths>, unpack_octets<kWidths>}...,
                    Codec{pack_octets<64>, unpack_octets<64>}};
}

const Codec& codec_for(unsigned width) {
  static constexpr auto kCodecs = make_codecs(std::make_integer_sequence<unsigned, 57>());
  return kCodecs[std::min(width, 57U)];
}

}  // namespace

uint8_t* pack_bits(std::span<const uint64_t> values, unsigned width, uint8_t* out) {
  const Codec& codec = codec_for(width);
  const size_t octets = values.size() / kOctet;
  codec.pack(values.data(), octets, out);
  if (const auto rest = values.subspan(octets * kOctet); !rest.empty()) {
    std::array<uint64_t, kOctet> padded{};
    std::copy(rest.begin(), rest.end(), padded.begin());
    codec.pack(padded.data(), 1, out + octets * width);
  }
  return out + packed_size(values.size(), width);
}

void unpack_bits(ByteReader& in, unsigned width, std::span<uint64_t> values) {
  expect(width <= 56 || width == 64, "numbers are packed at an impossible width");
  const size_t readable = in.rest().size();
  Bytes packed = in.raw(packed_size(values.size(), width));
  if (width == 0) return std::fill(values.begin(), values.end(), 0);

  const Codec& codec = codec_for(width);
  size_t octets = values.size() / kOctet;
  while (octets > 0 && octets * width + 8 > readable) --octets;
  codec.unpack(packed.data(), octets, values.data());
  // The last few go through a copy, so as to touch nothing past either end.
  for (size_t done = octets * kOctet; done < values.size(); done += kOctet) {
    const Bytes rest = packed.subspan(done / kOctet * width);
    std::array<uint8_t, 64 + 8> padded{};
    std::copy_n(rest.begin(), std::min<size_t>(rest.size(), width), padded.begin());
    std::array<uint64_t, kOctet> octet;
    codec.unpack(padded.data(), 1, octet.data());
    std::copy_n(octet.begin(), std::min(kOctet, values.size() - done), &values[done]);
  }
}

uint8_t* pack_sorted(std::span<const Key> keys, uint8_t* out) {
  out = put_varint(out, keys[0]);
  std::array<uint64_t, kDeltaGroup> deltas;
  for (size_t first = 0; first < keys.size(); first += kDeltaGroup) {
    const size_t count = std::min(kDeltaGroup, keys.size() - first);
    const Key* group = &keys[first];
    uint64_t bits = deltas[0] = first == 0 ? 0 : group[0] - group[-1];
    for (size_t i = 1; i < count; ++i) bits |= deltas[i] = group[i] - group[i - 1];
    const unsigned width = packing_width(bits);
    *out++ = static_cast<uint8_t>(width);
    out = pack_bits(std::span(deltas).first(count), width, out);
  }
  return out;
}

void unpack_sorted(ByteReader& in, std::span<Key> keys) {
  Key key = in.varint();
  for (size_t first = 0; first < keys.size(); first += kDeltaGroup) {
    const std::span<Key> group = keys.subspan(first, std::min(kDeltaGroup, keys.size() - first));
    const unsigned width = in.fixed<uint8_t>();
    unpack_bits(in, width, group);
    const Key before = key;
    for (Key& delta : group) delta = key += delta;
    // A group of narrow deltas can overflow at most once.
    expect(key >= before && (width < 64 || (group[0] >= before && std::ranges::is_sorted(group))),
           "keys are out of order");
  }
}

}  // namespace riffle
