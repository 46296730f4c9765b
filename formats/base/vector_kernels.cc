// Everything here has internal linkage and calls no inline library function: the linker could
// otherwise pick this copy, with its instructions, for the whole program.
#include "formats/base/vector_kernels.h"

#include "formats/base/number_kernels.h"
#include "formats/base/sort_kernels.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#if XXH_VERSION_NUMBER < 800
#error "Riffle needs xxHash 0.8.0 or later: earlier ones compute other checksums"
#endif

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace riffle {
namespace {

#if defined(__AVX512BW__)
constexpr size_t kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr size_t kVectorBytes = 32;
#else
constexpr size_t kVectorBytes = 16;
#endif

uint64_t xxh3(const void* data, size_t size) { return XXH3_64bits(data, size); }

// Copies rows of at least kPiece bytes as pieces of that size, the last of which may overlap.
template <size_t kPiece>
void gather_pieces(const uint8_t* rows, size_t row_size, const uint32_t* order, size_t count,
                   size_t known, uint8_t* out) {
  // A whole block ahead, so that the rows arrive while this block is being checksummed.
  const size_t ahead = 8192 / (row_size < 64 ? 64 : row_size) + 1;
  const bool straddles =
      (row_size | reinterpret_cast<uintptr_t>(rows)) % kPiece != 0 || row_size > kPiece;
  const size_t last = row_size - kPiece;
  if (last == 0 && known <= ahead) {
    // With nothing to prefetch and one piece a row, the loop is a third as long.
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i)
      __builtin_memcpy(out + i * kPiece, rows + order[i] * kPiece, kPiece);
    return;
  }
  for (size_t i = 0; i < count; ++i, out += row_size) {
    if (i + ahead < known) {
      const uint8_t* coming = rows + order[i + ahead] * row_size;
      __builtin_prefetch(coming);
      if (straddles) __builtin_prefetch(coming + row_size - 1);
    }
    const uint8_t* row = rows + order[i] * row_size;
    for (size_t at = 0; at < last; at += kPiece) __builtin_memcpy(out + at, row + at, kPiece);
    __builtin_memcpy(out + last, row + last, kPiece);
  }
}

void gather(const uint8_t* rows, size_t row_size, const uint32_t* order, size_t count, size_t known,
            uint8_t* out) {
  const auto copy = row_size >= 64   ? gather_pieces<64>
                    : row_size >= 32 ? gather_pieces<32>
                    : row_size >= 16 ? gather_pieces<16>
                    : row_size >= 8  ? gather_pieces<8>
                    : row_size >= 4  ? gather_pieces<4>
                                     : gather_pieces<1>;
  copy(rows, row_size, order, count, known, out);
}

void stream(const uint8_t* from, size_t size, uint8_t* to) {
  size_t done = 0;
#if defined(__x86_64__)
  constexpr size_t kLine = 64;
  if (size >= 2 * kLine) {
    done = -reinterpret_cast<uintptr_t>(to) % kLine;
    __builtin_memcpy(to, from, done);
    for (const size_t end = size - (size - done) % kLine; done < end; done += kVectorBytes) {
      void* line = to + done;
      const void* source = from + done;
#if defined(__AVX512BW__)
      _mm512_stream_si512(static_cast<__m512i*>(line), _mm512_loadu_si512(source));
#elif defined(__AVX2__)
      _mm256_stream_si256(static_cast<__m256i*>(line),
                          _mm256_loadu_si256(static_cast<const __m256i*>(source)));
#else
      _mm_stream_si128(static_cast<__m128i*>(line),
                       _mm_loadu_si128(static_cast<const __m128i*>(source)));
#endif
    }
  }
#endif
  __builtin_memcpy(to + done, from + done, size - done);
}

template <typename Element>
void extremes_of(const ElementGroup& group, const uint8_t* rows, size_t row_size, size_t count,
                 uint8_t* least, uint8_t* greatest) {
  using Vector [[gnu::vector_size(kVectorBytes)]] = Element;
  const auto read = [](const uint8_t* from) {
    Vector elements;
    __builtin_memcpy(&elements, from, kVectorBytes);
    return elements;
  };
  for (size_t part = 0; part < kGroupBytes && group.offset + part < row_size;
       part += kVectorBytes) {
    const Vector flip = read(group.flip + part);
    const Vector fold = read(group.fold + part);
    const auto compared = [&](size_t row) {
      const Vector elements = read(rows + row * row_size + group.offset + part);
      return elements ^ flip ^ ((elements >> (8 * sizeof(Element) - 1)) & fold);
    };
    Vector low = compared(0);
    Vector high = low;
    // Two rows at a time halve the chains of dependent instructions.
    for (size_t row = count % 2; row < count; row += 2) {
      const Vector a = compared(row);
      const Vector b = compared(row + 1);
      const Vector lesser = a < b ? a : b;
      const Vector greater = a > b ? a : b;
      low = lesser < low ? lesser : low;
      high = greater > high ? greater : high;
    }
    __builtin_memcpy(least + part, &low, kVectorBytes);
    __builtin_memcpy(greatest + part, &high, kVectorBytes);
  }
}

void group_extremes(const ElementGroup& group, const uint8_t* rows, size_t row_size, size_t count,
                    uint8_t* least, uint8_t* greatest) {
  const auto scan = group.element_size == 8   ? extremes_of<int64_t>
                    : group.element_size == 4 ? extremes_of<int32_t>
                    : group.element_size == 2 ? extremes_of<int16_t>
                                              : extremes_of<int8_t>;
  scan(group, rows, row_size, count, least, greatest);
}

}  // namespace

const VectorKernels RIFFLE_KERNELS = {xxh3,
                                      gather,
                                      stream,
                                      group_extremes,
                                      RIFFLE_WORD_KERNELS,
                                      RIFFLE_NUMBER_KERNELS,
                                      RIFFLE_SORT_KERNELS};

}  // namespace riffle
