// As in vector_kernels.cc, everything has internal linkage and calls no inline library function.
#include "formats/base/word_kernels.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

namespace riffle {
namespace {

#if defined(__AVX2__)
constexpr size_t kVectorWords = 8;
#else
constexpr size_t kVectorWords = 4;
#endif
constexpr size_t kTurnBytes = kOctet * sizeof(uint32_t);

using Vector [[gnu::vector_size(kVectorWords * sizeof(uint32_t))]] = uint32_t;

template <typename T = Vector>
T read(const void* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof(value));
  return value;
}

void write(void* to, Vector value) { __builtin_memcpy(to, &value, sizeof(value)); }

// Picks from the elements of a, followed by those of b.
template <int... kElements, typename T>
T shuffle(T a, T b) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, kElements...);
#else
  return __builtin_shuffle(a, b, T{kElements...});
#endif
}

// Four elements of a, then b, for each quad of a vector.
template <int kA, int kB, int kC, int kD>
Vector shuffle_quads(Vector a, Vector b) {
#if defined(__AVX2__)
  constexpr auto kAt = [](int element) { return element < 4 ? element : element + 4; };
  return shuffle<kAt(kA), kAt(kB), kAt(kC), kAt(kD), kAt(kA) + 4, kAt(kB) + 4, kAt(kC) + 4,
                 kAt(kD) + 4>(a, b);
#else
  return shuffle<kA, kB, kC, kD>(a, b);
#endif
}

// Combines all elements of a vector.
template <typename Combine>
uint32_t reduce(Vector elements, Combine combine) {
#if defined(__AVX2__)
  elements = combine(elements, shuffle<4, 5, 6, 7, 0, 1, 2, 3>(elements, elements));
#endif
  elements = combine(elements, shuffle_quads<2, 3, 0, 1>(elements, elements));
  return combine(elements, shuffle_quads<1, 0, 3, 2>(elements, elements))[0];
}

uint32_t any_bits(Vector elements) {
  return reduce(elements, [](Vector a, Vector b) { return a | b; });
}

// A quad from this row, and where vectors have room, one from four rows further on.
Vector read_quads(const uint8_t* row, [[maybe_unused]] size_t row_size) {
#if defined(__AVX2__)
  return reinterpret_cast<Vector>(
      _mm256_set_m128i(read<__m128i>(row + 4 * row_size), read<__m128i>(row)));
#else
  return read(row);
#endif
}

void transpose(const uint8_t* rows, size_t row_size, size_t count, uint32_t* out, size_t stride) {
  for (size_t row = 0; row < count; row += kVectorWords) {
    for (size_t word = 0; word < kOctet; word += 4) {
      const uint8_t* first = rows + row * row_size + word * sizeof(uint32_t);
      const Vector a = read_quads(first, row_size);
      const Vector b = read_quads(first + row_size, row_size);
      const Vector c = read_quads(first + 2 * row_size, row_size);
      const Vector d = read_quads(first + 3 * row_size, row_size);
      const Vector ab_low = shuffle_quads<0, 4, 1, 5>(a, b);
      const Vector cd_low = shuffle_quads<0, 4, 1, 5>(c, d);
      const Vector ab_high = shuffle_quads<2, 6, 3, 7>(a, b);
      const Vector cd_high = shuffle_quads<2, 6, 3, 7>(c, d);
      uint32_t* to = out + word * stride + row;
      write(to, shuffle_quads<0, 1, 4, 5>(ab_low, cd_low));
      write(to + stride, shuffle_quads<2, 3, 6, 7>(ab_low, cd_low));
      write(to + 2 * stride, shuffle_quads<0, 1, 4, 5>(ab_high, cd_high));
      write(to + 3 * stride, shuffle_quads<2, 3, 6, 7>(ab_high, cd_high));
    }
  }
}

WordRange range(const uint32_t* words, size_t count, uint32_t keep, uint32_t flip) {
  const auto lesser = [](Vector a, Vector b) { return a < b ? a : b; };
  const auto greater = [](Vector a, Vector b) { return a > b ? a : b; };
  const uint32_t first = words[0];
  Vector least = ~Vector{};
  Vector greatest{};
  Vector varying{};
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i += kVectorWords) {
    const Vector elements = read(words + i);
    const Vector compared = (elements & keep) ^ flip;
    least = lesser(least, compared);
    greatest = greater(greatest, compared);
    varying |= elements ^ first;
  }
  return {reduce(least, lesser), reduce(greatest, greater), any_bits(varying)};
}

size_t tabulate(const uint32_t* words, size_t count, uint32_t* table, uint32_t* places) {
  // Unless two of the first nine words are equal, there are too many values.
  Vector repeats{};
  for (size_t i = 0; i < kOctet; i += kVectorWords) {
    for (size_t ahead = 1; ahead <= kOctet; ++ahead) {
      repeats |= reinterpret_cast<Vector>(read(words + i) == read(words + i + ahead));
    }
  }
  if (any_bits(repeats) == 0) return 0;

  uint32_t size = 0;
  for (size_t i = 0; i < count;) {
    const Vector elements = read(words + i);
    Vector found{};  // counted from 1
    for (uint32_t entry = 0; entry < size; ++entry) {
      found |= reinterpret_cast<Vector>(elements == table[entry]) & (entry + 1);
    }
    if (any_bits(reinterpret_cast<Vector>(found == 0)) == 0) {
      write(places + i, found - 1);
      i += kVectorWords;
      continue;
    }
    if (size == kOctet) return 0;
    size_t missing = 0;
    while (found[missing] != 0) ++missing;
    table[size++] = words[i + missing];
  }
  return size;
}

void look_up(const uint32_t* table, uint32_t* places, size_t count) {
#if defined(__AVX2__)
  const auto entries = read<__m256i>(table);
  for (size_t i = 0; i < count; i += kOctet) {
    write(places + i, reinterpret_cast<Vector>(
                          _mm256_permutevar8x32_epi32(entries, read<__m256i>(places + i))));
  }
#else
  for (size_t i = 0; i < count; ++i) places[i] = table[places[i] % kOctet];
#endif
}

#if defined(__AVX2__)
// A count that is spread over a vector as it is loaded costs no arithmetic, unlike one in a
// register.
constexpr int kCounts[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                           16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
constexpr int kRests[] = {32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17,
                          16, 15, 14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2,  1};

Vector shift_up(Vector elements, size_t count) {
  return Vector(_mm256_sllv_epi32(__m256i(elements), _mm256_set1_epi32(kCounts[count])));
}
// The bits that shift_up loses.
Vector overflow(Vector elements, size_t count) {
  return Vector(_mm256_srlv_epi32(__m256i(elements), _mm256_set1_epi32(kRests[count])));
}
#else
Vector shift_up(Vector elements, size_t count) { return elements << count; }
Vector overflow(Vector elements, size_t count) { return elements >> 1 >> (31 - count); }
#endif

// The loops below have no branch that depends on the width, which changes every few dozen words.
template <bool kSigned, bool kShifted>
void pack_strings(const uint32_t* words, size_t count, WordCode code, uint8_t* stream, size_t bit) {
  // Whether to go on with the bits that are waiting, by how far the turn moves on.
  static constexpr uint32_t kKept[kTurnBytes + 1] = {~uint32_t{0}};
  uint8_t* turn = stream + bit / 32 * kTurnBytes;
  size_t used = bit % 32;
  Vector waiting = read(turn);
#pragma GCC unroll 2
  for (size_t i = 0; i < count; i += kOctet) {
    // No magnitude is below the base, so this leaves a sign as it is.
    Vector numbers = read(words + i) - code.base;
    if (kSigned) numbers = numbers << 1 | numbers >> 31;
    if (kShifted) numbers = numbers >> code.shift | (numbers & (kSigned ? 1 : 0));
    waiting |= shift_up(numbers, used);
    write(turn, waiting);
    static_assert(kTurnBytes == 32);
    const size_t onward = (used + code.width) & 32;
    waiting = (waiting & kKept[onward]) | overflow(numbers, used);
    turn += onward;
    used = (used + code.width) % 32;
  }
  write(turn, waiting);
}

void pack(const uint32_t* words, size_t count, WordCode code, uint8_t* stream, size_t bit) {
  const auto loop = code.signed_magnitude
                        ? (code.shift > 0 ? pack_strings<true, true> : pack_strings<true, false>)
                        : (code.shift > 0 ? pack_strings<false, true> : pack_strings<false, false>);
  for (size_t string = 0; string < kOctet; string += kVectorWords) {
    loop(words + string, count, code, stream + string * sizeof(uint32_t), bit);
  }
}

template <bool kSigned>
void unpack_strings(const uint8_t* stream, size_t bit, size_t count, WordCode code, uint8_t* out) {
  const uint32_t mask = ~uint32_t{0} >> (32 - code.width);
#pragma GCC unroll 2
  for (size_t i = 0; i < count; i += kOctet, bit += code.width) {
    // If the number ends in the turn that it starts in, the second part is masked away.
    const Vector first = read(stream + bit / 32 * kTurnBytes);
    const Vector last = read(stream + (bit + code.width - 1) / 32 * kTurnBytes);
    const Vector numbers = (first >> bit % 32 | last << -bit % 32) & mask;
    write(out + i * sizeof(uint32_t),
          kSigned ? ((numbers >> 1 << code.shift) + code.base) | numbers << 31
                  : (numbers << code.shift) + code.base);
  }
}

void unpack(const uint8_t* stream, size_t bit, size_t count, WordCode code, void* out) {
  auto* bytes = static_cast<uint8_t*>(out);
  if (code.width == 0) {
    for (size_t i = 0; i < count; i += kVectorWords) {
      write(bytes + i * sizeof(uint32_t), Vector{} + code.base);
    }
    return;
  }
  for (size_t at = 0; at < kTurnBytes; at += sizeof(Vector)) {
    (code.signed_magnitude ? unpack_strings<true> : unpack_strings<false>)(stream + at, bit, count,
                                                                           code, bytes + at);
  }
}

void test_range(const void* __restrict words, size_t count, bool are_floats, uint32_t low,
                uint32_t width, uint8_t* __restrict mask) {
  const uint32_t sign = are_floats ? kWordSign : 0;
  for (size_t i = 0; i < count; ++i) {
    const auto word = read<uint32_t>(static_cast<const uint8_t*>(words) + i * sizeof(uint32_t));
    const auto negative = static_cast<uint32_t>(static_cast<int32_t>(word & sign) >> 31);
    mask[i] = (((word & ~sign) ^ negative) - negative) - low <= width ? 1 : 0;
  }
}

}  // namespace

const WordKernels RIFFLE_WORD_KERNELS = {transpose, range,  tabulate,  look_up,
                                         pack,      unpack, test_range};

}  // namespace riffle
