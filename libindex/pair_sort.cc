// One pass splits the pairs into buckets that fit the fastest cache. It groups the bins of a fine
// histogram, so that skewed keys still give even buckets. Pairs that come as a few sorted slices
// need no such pass. Each bucket is then ordered by as many leading bits as make ties rare, by a
// vector sort or in two radix passes, and the few ties are ordered last.
#include "libindex/pair_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/container/static_vector.hpp>
#include <utility>

#include "formats/base/prefetch.h"
#include "formats/base/sort_kernels.h"
#include "formats/base/vector_kernels.h"

namespace riffle {
namespace {

constexpr size_t kMostForInsertion = 24;
constexpr size_t kMostForVectors = 4096;
constexpr size_t kMostForTwoPasses = 32768;
constexpr unsigned kMostDigitBits = 11;
constexpr unsigned kBinBits = 12;
constexpr size_t kBucketSize = 2048;
constexpr size_t kMostBuckets = 512;
constexpr size_t kMergeSize = 1024;
constexpr size_t kMostSlices = 64;

// Holds every key in question.
struct Bounds {
  uint64_t low;
  uint64_t high;

  unsigned bits() const { return static_cast<unsigned>(std::bit_width(high - low)); }
  // What leaves at most `kept` bits of key - low.
  unsigned shift_to(unsigned kept) const { return bits() > kept ? bits() - kept : 0; }
};

template <typename Pair>
Bounds bounds_of(std::span<Pair> pairs) {
  auto low = pairs[0].key;
  auto high = low;
  for (const Pair pair : pairs) {
    low = pair.key < low ? pair.key : low;
    high = pair.key > high ? pair.key : high;
  }
  return {low, high};
}

template <typename Pair>
void insertion_sort(std::span<Pair> pairs) {
  for (size_t i = 1; i < pairs.size(); ++i) {
    const Pair pair = pairs[i];
    size_t at = i;
    for (; at > 0 && pair.key < pairs[at - 1].key; --at) pairs[at] = pairs[at - 1];
    pairs[at] = pair;
  }
}

// In the two loops below a group's loads come before its stores, so that none has to wait to learn
// a store's address.
constexpr size_t kGroup = 4;

template <typename Pair, typename Place>
void count_places(std::span<Pair> pairs, Place place, uint32_t* counts) {
  size_t done = 0;
  for (; done + kGroup <= pairs.size(); done += kGroup) {
    std::array<size_t, kGroup> at;
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) at[i] = place(pairs[done + i]);
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) ++counts[at[i]];
  }
  for (const Pair pair : pairs.subspan(done)) ++counts[place(pair)];
}

// Puts each pair at out[next[place(pair)]++]. The processor cannot foresee so many streams of
// stores, so if `out` is not in the cache, each asks for its next line.
template <bool kPrefetch = false, typename Pair, typename Place>
void scatter(std::span<Pair> pairs, Place place, uint32_t* next, Pair* out) {
  size_t done = 0;
  for (; done + kGroup <= pairs.size(); done += kGroup) {
    std::array<Pair, kGroup> group;
    std::array<uint32_t, kGroup> at;
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) at[i] = place(group[i] = pairs[done + i]);
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) at[i] = next[at[i]]++;
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) {
      out[at[i]] = group[i];
      if (kPrefetch) prefetch(out + at[i], kCacheLine);
    }
  }
  for (const Pair pair : pairs.subspan(done)) out[next[place(pair)]++] = pair;
}

template <typename Pair>
void sort_in_place(std::span<Pair> pairs, Pair* spare);

// The pairs are in order of (key - low) >> shift.
template <typename Pair>
void sort_ties(std::span<Pair> pairs, Pair* spare, uint64_t low, unsigned shift) {
  const auto prefix = [&](size_t i) { return (pairs[i].key - low) >> shift; };
  for (size_t i = 1; i < pairs.size(); ++i) {
    if (pairs[i].key >= pairs[i - 1].key) [[likely]]
      continue;
    const uint64_t tied = prefix(i);
    size_t first = i - 1;
    while (first > 0 && prefix(first - 1) == tied) --first;
    while (i + 1 < pairs.size() && prefix(i + 1) == tied) ++i;
    sort_in_place(pairs.subspan(first, i + 1 - first), spare);
  }
}

template <typename Pair>
void sort_in_two_passes(std::span<Pair> pairs, Pair* spare, Bounds bounds) {
  const auto wanted = static_cast<unsigned>(std::bit_width(pairs.size())) + 8;
  const unsigned digit = std::min((std::min(wanted, bounds.bits()) + 1) / 2, kMostDigitBits);
  const unsigned shift = bounds.shift_to(2 * digit);
  const uint64_t low = bounds.low;
  const uint32_t mask = (1U << digit) - 1;
  const auto prefix = [=](Pair pair) { return static_cast<uint32_t>((pair.key - low) >> shift); };

  std::array<uint32_t, 1 << kMostDigitBits> minor;
  std::array<uint32_t, 1 << kMostDigitBits> major;
  std::fill_n(minor.begin(), mask + 1, 0);
  std::fill_n(major.begin(), mask + 1, 0);
  for (const Pair pair : pairs) {
    ++minor[prefix(pair) & mask];
    ++major[prefix(pair) >> digit];
  }
  for (uint32_t i = 0, minor_sum = 0, major_sum = 0; i <= mask; ++i) {
    minor_sum += std::exchange(minor[i], minor_sum);
    major_sum += std::exchange(major[i], major_sum);
  }
  scatter(
      pairs, [=](Pair pair) { return prefix(pair) & mask; }, minor.data(), spare);
  scatter(
      std::span(spare, pairs.size()), [=](Pair pair) { return prefix(pair) >> digit; },
      major.data(), pairs.data());
  if (shift > 0) sort_ties(pairs, spare, low, shift);
}

// Sorts words that each have a key's leading bits and then its pair's place, which keeps ties in
// order. Returns the shift that leaves those bits.
template <typename Pair>
[[gnu::noinline]] unsigned sort_by_words(std::span<Pair> pairs, Pair* sorted, Bounds bounds) {
  const auto count = static_cast<uint32_t>(pairs.size());
  const auto place_bits = static_cast<unsigned>(std::bit_width(count - 1));
  const unsigned shift = bounds.shift_to(32 - place_bits);
  const auto low = static_cast<decltype(Pair::key)>(bounds.low);
  static_assert(kMostForVectors % kSortPadding == 0);
  alignas(64) std::array<uint32_t, kMostForVectors> words;
  for (uint32_t i = 0; i < count; ++i) {
    words[i] = static_cast<uint32_t>((pairs[i].key - low) >> shift) << place_bits | i;
  }
  vector_kernels().sorts.sort_words(words.data(), count);
  const uint32_t mask = (1U << place_bits) - 1;
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) sorted[i] = pairs[words[i] & mask];
  return shift;
}

bool suits_vectors(size_t count) {
  return count > kMostForInsertion && count <= kMostForVectors &&
         vector_kernels().sorts.sort_words != nullptr;
}

// Leaves garbage in `pairs`.
template <typename Pair>
void sort_with_vectors(std::span<Pair> pairs, Pair* sorted, Bounds bounds) {
  const unsigned shift = sort_by_words(pairs, sorted, bounds);
  if (shift > 0) sort_ties(std::span(sorted, pairs.size()), pairs.data(), bounds.low, shift);
}

// There are at most kMostForTwoPasses.
template <typename Pair>
void sort_bucket(std::span<Pair> pairs, Pair* spare, Bounds bounds) {
  if (pairs.size() <= kMostForInsertion) return insertion_sort(pairs);
  if (!suits_vectors(pairs.size())) return sort_in_two_passes(pairs, spare, bounds);
  std::ranges::copy(pairs, spare);
  sort_with_vectors(std::span(spare, pairs.size()), pairs.data(), bounds);
}

template <typename Pair>
void split_and_sort(std::span<Pair> pairs, Pair* sorted, Bounds bounds, const Workers& workers) {
  const unsigned shift = bounds.shift_to(kBinBits);
  const uint64_t low = bounds.low;
  const size_t bins = ((bounds.high - low) >> shift) + 1;
  const bool parallel = workers.threads() > 1;

  // Two threads count and scatter a half each.
  const size_t halves = parallel ? 2 : 1;
  const std::array<std::span<Pair>, 2> half{pairs.first(pairs.size() / halves),
                                            pairs.subspan(pairs.size() / halves)};
  std::array<std::array<uint32_t, 1 << kBinBits>, 2> counts{};
  const auto bin_of = [low = static_cast<decltype(Pair::key)>(low), shift](Pair pair) {
    return (pair.key - low) >> shift;
  };
  workers.for_each(halves, [&](size_t h) { count_places(half[h], bin_of, counts[h].data()); });

  // Two neighbouring buckets always exceed `most` together, which bounds their number.
  const size_t most = std::max(kBucketSize, 2 * pairs.size() / (kMostBuckets - 2) + 1);
  std::array<uint16_t, 1 << kBinBits> bucket_of;
  std::array<uint32_t, kMostBuckets + 1> start;
  std::array<Bounds, kMostBuckets> bucket_bounds;
  std::array<std::array<uint32_t, kMostBuckets>, 2> next;
  size_t buckets = 0;
  uint32_t total = 0;
  for (size_t bin = 0; bin < bins; ++bin) {
    const uint32_t count = counts[0][bin] + counts[1][bin];
    if (count == 0) continue;
    const uint64_t first_key = low + (uint64_t{bin} << shift);
    if (buckets == 0 || total + count - start[buckets - 1] > most) {
      bucket_bounds[buckets].low = first_key;
      next[0][buckets] = next[1][buckets] = total;
      start[buckets++] = total;
    }
    bucket_bounds[buckets - 1].high =
        first_key + std::min((uint64_t{1} << shift) - 1, bounds.high - first_key);
    bucket_of[bin] = static_cast<uint16_t>(buckets - 1);
    next[1][buckets - 1] += counts[0][bin];
    total += count;
  }
  start[buckets] = total;

  workers.for_each(halves, [&](size_t h) {
    const auto place = [&bucket_of, bin_of](Pair pair) { return bucket_of[bin_of(pair)]; };
    scatter<true>(half[h], place, next[h].data(), sorted);
  });

  workers.for_each(buckets, [&](size_t bucket) {
    const std::span<Pair> part(sorted + start[bucket], sorted + start[bucket + 1]);
    // One thread reuses one spare, which then stays in the cache.
    Pair* spare = pairs.data() + (parallel ? start[bucket] : 0);
    if (bucket_bounds[bucket].bits() == 0) return;
    if (part.size() <= kMostForTwoPasses) {
      sort_bucket(part, spare, bucket_bounds[bucket]);
    } else {
      sort_in_place(part, spare);
    }
  });
}

template <typename Pair>
void sort_in_place(std::span<Pair> pairs, Pair* spare) {
  if (pairs.size() <= kMostForInsertion) return insertion_sort(pairs);
  const Bounds bounds = bounds_of(pairs);
  if (bounds.bits() == 0) return;
  if (pairs.size() <= kMostForTwoPasses) return sort_bucket(pairs, spare, bounds);
  split_and_sort(pairs, spare, bounds, Workers(1, 1));
  std::copy_n(spare, pairs.size(), pairs.begin());
}

// Stretches of ascending keys, none empty, in the order in which they came.
template <typename Pair>
using Slices = boost::container::static_vector<std::span<Pair>, kMostSlices>;

// None if there are too many.
template <typename Pair>
Slices<Pair> slices_of(std::span<Pair> pairs) {
  Slices<Pair> slices;
  while (!pairs.empty()) {
    if (slices.size() == kMostSlices) return {};
    const auto end = std::ranges::is_sorted_until(pairs, {}, [](Pair pair) { return pair.key; });
    slices.emplace_back(pairs.begin(), end);
    pairs = pairs.subspan(slices.back().size());
  }
  return slices;
}

// Moves the pairs with keys up to `high` from the slices to `out`, and returns their end.
template <typename Pair>
Pair* take_up_to(uint64_t high, Slices<Pair>& slices, Pair* out) {
  constexpr size_t kStride = 8;
  for (std::span<Pair>& slice : slices) {
    size_t taken = 0;
    for (; taken + kStride <= slice.size() && slice[taken + kStride - 1].key <= high;
         taken += kStride) {
      std::memcpy(out + taken, &slice[taken], kStride * sizeof(Pair));
    }
    for (; taken < slice.size() && slice[taken].key <= high; ++taken) out[taken] = slice[taken];
    out += taken;
    slice = slice.subspan(taken);
  }
  const auto is_empty = [](std::span<Pair> slice) { return slice.empty(); };
  slices.erase(std::remove_if(slices.begin(), slices.end(), is_empty), slices.end());
  return out;
}

// A bucket ends where the first slice would exceed an even share of it.
template <typename Pair>
void merge_slices(Slices<Pair>& slices, Pair* sorted) {
  std::array<Pair, kMergeSize> bucket;
  while (slices.size() > 1) {
    const size_t share = bucket.size() / slices.size();
    uint64_t low = ~uint64_t{0};
    uint64_t beyond = ~uint64_t{0};
    for (const std::span<Pair> slice : slices) {
      low = std::min(low, uint64_t{slice.front().key});
      beyond = std::min(beyond, uint64_t{slice[std::min(share, slice.size() - 1)].key});
    }
    if (beyond == low) {
      // Equal keys are in order as they are, however many.
      sorted = take_up_to(low, slices, sorted);
      continue;
    }
    const Bounds bounds{low, beyond - 1};
    const std::span<Pair> pairs(bucket.data(), take_up_to(bounds.high, slices, bucket.data()));
    if (suits_vectors(pairs.size())) {
      sort_with_vectors(pairs, sorted, bounds);
    } else {
      std::ranges::copy(pairs, sorted);
      sort_bucket(std::span(sorted, pairs.size()), bucket.data(), bounds);
    }
    sorted += pairs.size();
  }
  if (!slices.empty()) std::ranges::copy(slices.front(), sorted);
}

template <typename Pair>
void sort_into(std::span<Pair> pairs, Pair* sorted, const Workers& workers, KeyRange known) {
  if (pairs.size() > kMostForTwoPasses) {
    // Merging is for one thread.
    Slices<Pair> slices = workers.threads() == 1 ? slices_of(pairs) : Slices<Pair>();
    if (!slices.empty()) return merge_slices(slices, sorted);
    const Bounds bounds = known.empty() ? bounds_of(pairs) : Bounds{known.low, known.high};
    return split_and_sort(pairs, sorted, bounds, workers);
  }
  std::copy(pairs.begin(), pairs.end(), sorted);
  sort_in_place(std::span(sorted, pairs.size()), pairs.data());
}

}  // namespace

void sort_pairs(std::span<NarrowPair> pairs, NarrowPair* sorted, const Workers& workers,
                KeyRange bounds) {
  sort_into(pairs, sorted, workers, bounds);
}

void sort_pairs(std::span<WidePair> pairs, WidePair* sorted, const Workers& workers,
                KeyRange bounds) {
  sort_into(pairs, sorted, workers, bounds);
}

}  // namespace riffle
