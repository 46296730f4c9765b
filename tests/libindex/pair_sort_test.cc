// The radix sort against std::stable_sort, on whole pairs.
#include "libindex/pair_sort.h"

#include <gtest/gtest.h>

#include <random>

#include "formats/base/sort_kernels.h"
#include "tests/formats/runnable_kernels.h"
#include "tests/model/thinning.h"

namespace riffle {
namespace {

constexpr int kShapes = 8;

uint64_t key_of_shape(int shape, size_t i, uint64_t random) {
  switch (shape) {
    case 0:
      return random;
    case 1:
      return ~uint64_t{0};
    case 2:  // nearly all alike
      return random % 100 == 0 ? random : 0;
    case 3:
      return i;
    case 4:
      return ~i;
    case 5:  // clusters within clusters, which the leading bits cannot tell apart
      return random >> random % 64;
    case 6:  // one dense cluster, and the two extremes
      return i < 2 ? 0 - i : 0x12345678 + random % 5000;
    default:
      return random & 0x8000010080000101;
  }
}

// So many stretches of the pairs, of uneven lengths, are sorted beforehand.
template <typename Pair>
void check_sort(size_t count, int shape, size_t threads, size_t slices = 0) {
  std::mt19937_64 random(count + shape);
  std::vector<Pair> pairs(count);
  KeyRange bounds = KeyRange::none();
  for (size_t i = 0; i < count; ++i) {
    pairs[i] = {static_cast<decltype(Pair::key)>(key_of_shape(shape, i, random())),
                static_cast<uint32_t>(random())};
    // With one thread the sort has to find the bounds itself.
    if (threads > 1) bounds.include({pairs[i].key, pairs[i].key});
  }
  const auto by_key = [](Pair a, Pair b) { return a.key < b.key; };
  const auto start = [&](size_t slice) {
    return pairs.data() + count * slice * slice / (slices * slices);
  };
  for (size_t i = 0; i < slices; ++i) std::stable_sort(start(i), start(i + 1), by_key);
  std::vector<Pair> expected = pairs;
  std::stable_sort(expected.begin(), expected.end(), by_key);
  std::vector<Pair> sorted(count);
  sort_pairs(pairs, sorted.data(), Workers(threads), bounds);
  EXPECT_TRUE(std::equal(sorted.begin(), sorted.end(), expected.begin(),
                         [](Pair a, Pair b) { return a.key == b.key && a.tag == b.tag; }))
      << count << " pairs of " << sizeof(Pair) << " bytes, shape " << shape << ", " << slices
      << " slices";
}

TEST(PairSort, IsStableForEverySizeAndShape) {
  for (const size_t count : {0, 1, 2, 24, 25, 1000, 4096, 4097, 32768, 32769, 90000}) {
    for (int shape = 0; shape < kShapes; ++shape) {
      check_sort<NarrowPair>(count, shape, 1 + (count + shape) % 2);
      check_sort<WidePair>(count, shape, 2 - (count + shape) % 2);
    }
  }
}

TEST(PairSort, IsStableForSortedSlices) {
  for (const size_t slices : {1, 2, 7, 64, 65}) {
    for (int shape = 0; shape < kShapes; ++shape) {
      if ((slices + shape) % model::kThinning != 0) continue;
      check_sort<NarrowPair>(40000, shape, 1, slices);
      check_sort<WidePair>(40000, shape, 1, slices);
    }
  }
}

TEST(SortKernels, SortAnyNumberOfWords) {
  std::mt19937 random(3);
  alignas(64) std::array<uint32_t, 17 * kSortPadding> words;
  for (const VectorKernels* kernels : runnable_kernels()) {
    if (kernels->sorts.sort_words == nullptr) continue;
    for (size_t count = 0; count <= 16 * kSortPadding; count += count < 70 ? 1 : 61) {
      // Every other time there are ties, also with the padding.
      for (uint32_t& word : words) word = random() | (count % 2 == 0 ? 0 : 0x7ffffff8);
      auto expected = words;
      std::sort(expected.begin(), expected.begin() + count);
      kernels->sorts.sort_words(words.data(), count);
      const size_t padded = divide_up(count, kSortPadding) * kSortPadding;
      std::copy(&words[count], &words[padded], &expected[count]);
      ASSERT_EQ(words, expected) << count;
    }
  }
}

TEST(PairSort, KeepsItsBucketsFewWhenThereAreManyPairs) { check_sort<NarrowPair>(1200000, 0, 1); }

}  // namespace
}  // namespace riffle
