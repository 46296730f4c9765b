// A bitonic sort. A tile is as many vectors as one has words, and is worked on in registers.
// As in vector_kernels.cc, everything has internal linkage and calls no inline library function.
#include "formats/base/sort_kernels.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

namespace riffle {

#if defined(__AVX2__)
namespace {

#if defined(__AVX512BW__)
constexpr size_t kVectorWords = 16;
#else
constexpr size_t kVectorWords = 8;
#endif
constexpr size_t kTile = kVectorWords;
static_assert(kSortPadding % (kTile * kVectorWords) == 0);

using Vector [[gnu::vector_size(kVectorWords * sizeof(uint32_t)), gnu::may_alias]] = uint32_t;

// Leaves the lesser of each two elements in a, and the greater in b.
void order(Vector& a, Vector& b) {
  const Vector lesser = a < b ? a : b;
#if defined(__AVX512BW__)
  // Intel has one port for the least and greatest of such vectors, but two for logic.
  b = Vector(_mm512_ternarylogic_epi32(__m512i(b), __m512i(a), __m512i(lesser), 0x96));
#else
  b = a < b ? b : a;
#endif
  a = lesser;
}

#if defined(__AVX512BW__)
Vector pick(Vector a, Vector b, Vector elements) {
  return Vector(_mm512_permutex2var_epi32(__m512i(a), __m512i(elements), __m512i(b)));
}

Vector reversed(Vector a) {
  const Vector elements{15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
  return Vector(_mm512_permutexvar_epi32(__m512i(elements), __m512i(a)));
}

// Takes elements from a and b in turn, and leaves the first half of the result in a.
void zip(Vector& a, Vector& b) {
  const Vector elements{0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
  const Vector first = pick(a, b, elements);
  b = pick(a, b, elements + 8);
  a = first;
}

// Sorts the elements of a and b, which are bitonic. Each zip halves the distance between those that
// meet, and the last puts all back in their places.
void sort_bitonic(Vector& a, Vector& b) {
#pragma GCC unroll 5
  for (int stage = 0; stage < 5; ++stage) {
    order(a, b);
    zip(a, b);
  }
}
#else
Vector reversed(Vector a) {
  return Vector(_mm256_permutevar8x32_epi32(__m256i(a), __m256i(Vector{7, 6, 5, 4, 3, 2, 1, 0})));
}

// Exchanges the second quad of a with the first of b.
void swap_quads(Vector& a, Vector& b) {
  const auto first = Vector(_mm256_permute2x128_si256(__m256i(a), __m256i(b), 0x20));
  b = Vector(_mm256_permute2x128_si256(__m256i(a), __m256i(b), 0x31));
  a = first;
}

void zip_quads(Vector& a, Vector& b) {
  const auto first = Vector(_mm256_unpacklo_epi32(__m256i(a), __m256i(b)));
  b = Vector(_mm256_unpackhi_epi32(__m256i(a), __m256i(b)));
  a = first;
}

void zip(Vector& a, Vector& b) {
  zip_quads(a, b);
  swap_quads(a, b);
}

// As above, but with fewer of the dear moves between quads.
void sort_bitonic(Vector& a, Vector& b) {
  order(a, b);
  swap_quads(a, b);
#pragma GCC unroll 3
  for (int stage = 0; stage < 3; ++stage) {
    order(a, b);
    zip_quads(a, b);
  }
  swap_quads(a, b);
}
#endif

// Calls kStep(v[i], v[i + kDistance]) for the first half of every 2 * kDistance of kCount vectors.
template <size_t kCount, size_t kDistance, void (&kStep)(Vector&, Vector&)>
void for_pairs(Vector* v) {
#pragma GCC unroll 16
  for (size_t i = 0; i < kCount; ++i) {
    if ((i & kDistance) == 0) kStep(v[i], v[i + kDistance]);
  }
}

template <size_t kCount>
void sort_bitonic(Vector* v) {
  if constexpr (kCount == 2) {
    sort_bitonic(v[0], v[1]);
  } else {
    for_pairs<kCount, kCount / 2, order>(v);
    sort_bitonic<kCount / 2>(v);
    sort_bitonic<kCount / 2>(v + kCount / 2);
  }
}

// Batcher's odd-even merge of every kStride-th vector, each element by itself.
template <size_t kCount, size_t kStride>
void merge_columns(Vector* v) {
  if constexpr (2 * kStride == kCount) {
    order(v[0], v[kStride]);
  } else {
    merge_columns<kCount, 2 * kStride>(v);
    merge_columns<kCount, 2 * kStride>(v + kStride);
#pragma GCC unroll 16
    for (size_t i = kStride; i + kStride < kCount; i += 2 * kStride) order(v[i], v[i + kStride]);
  }
}

template <size_t kCount>
void sort_columns(Vector* v) {
  if constexpr (kCount > 1) {
    sort_columns<kCount / 2>(v);
    sort_columns<kCount / 2>(v + kCount / 2);
    merge_columns<kCount, 1>(v);
  }
}

template <size_t kDistance = kTile / 2>
void transpose(Vector* v) {
  for_pairs<kTile, kDistance, zip>(v);
  if constexpr (kDistance > 1) transpose<kDistance / 2>(v);
}

// Each vector is sorted already.
template <size_t kCount>
void merge_vectors(Vector* v) {
  if constexpr (kCount > 1) {
    constexpr size_t kHalf = kCount / 2;
    merge_vectors<kHalf>(v);
    merge_vectors<kHalf>(v + kHalf);
    Vector mirror[kHalf];
#pragma GCC unroll 16
    for (size_t i = 0; i < kHalf; ++i) mirror[i] = reversed(v[kCount - 1 - i]);
#pragma GCC unroll 16
    for (size_t i = 0; i < kHalf; ++i) v[kHalf + i] = mirror[i];
    sort_bitonic<kCount>(v);
  }
}

void sort_tile(Vector* v) {
  sort_columns<kTile>(v);
  transpose(v);
  merge_vectors<kTile>(v);
}

template <void (&kWork)(Vector*)>
[[gnu::flatten]] void for_tiles(Vector* vectors, size_t count) {
  for (size_t first = 0; first < count; first += kTile) {
    Vector tile[kTile];
#pragma GCC unroll 16
    for (size_t i = 0; i < kTile; ++i) tile[i] = vectors[first + i];
    kWork(tile);
#pragma GCC unroll 16
    for (size_t i = 0; i < kTile; ++i) vectors[first + i] = tile[i];
  }
}

// Merges the first `half` vectors with the rest, which are no more. Those that are missing count as
// greater than all, and so would never move.
void merge_tiles(Vector* v, size_t half, size_t count) {
#pragma GCC unroll 4
  for (size_t i = half; i < count; ++i) {
    Vector low = v[2 * half - 1 - i];
    Vector high = reversed(v[i]);
    order(low, high);
    v[2 * half - 1 - i] = low;
    v[i] = reversed(high);
  }
  for (size_t distance = half / 2; distance >= kTile; distance /= 2) {
    for (size_t first = 0; first + distance < count; first += kTile) {
      if ((first & distance) != 0) continue;
#pragma GCC unroll 16
      for (size_t i = 0; i < kTile; ++i) order(v[first + i], v[first + i + distance]);
    }
  }
  for_tiles<sort_bitonic<kTile>>(v, count);
}

void sort_words(uint32_t* words, size_t count) {
  for (; count % (kTile * kVectorWords) != 0; ++count) words[count] = ~uint32_t{0};
  auto* vectors = reinterpret_cast<Vector*>(words);
  const size_t end = count / kVectorWords;
  for_tiles<sort_tile>(vectors, end);
  for (size_t half = kTile; half < end; half *= 2) {
    for (size_t first = 0; first + half < end; first += 2 * half) {
      merge_tiles(vectors + first, half, end - first < 2 * half ? end - first : 2 * half);
    }
  }
}

}  // namespace

const SortKernels RIFFLE_SORT_KERNELS = {sort_words};
#else
const SortKernels RIFFLE_SORT_KERNELS = {nullptr};
#endif

}  // namespace riffle
