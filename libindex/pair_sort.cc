// One pass splits the pairs into buckets that fit the fastest cache. It groups the bins of a fine
// histogram, so that skewed keys still give even buckets. Two passes then order each bucket by as
// many leading bits as make ties rare, and the few ties are ordered last.
#include "libindex/pair_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace riffle {
namespace {

constexpr size_t kMostForInsertion = 24;
constexpr size_t kMostForTwoPasses = 32768;
constexpr unsigned kMostDigitBits = 11;
constexpr unsigned kBinBits = 12;
constexpr size_t kBucketSize = 2048;
constexpr size_t kMostBuckets = 512;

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

// Puts each pair at out[next[place(pair)]++]. A group's loads come before its stores, so that none
// has to wait to learn a store's address.
template <typename Pair, typename Place>
void scatter(std::span<Pair> pairs, Place place, uint32_t* next, Pair* out) {
  constexpr size_t kGroup = 4;
  size_t done = 0;
  for (; done + kGroup <= pairs.size(); done += kGroup) {
    std::array<Pair, kGroup> group;
    std::array<uint32_t, kGroup> at;
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) at[i] = place(group[i] = pairs[done + i]);
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) at[i] = next[at[i]]++;
#pragma GCC unroll 8
    for (size_t i = 0; i < kGroup; ++i) out[at[i]] = group[i];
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
  workers.for_each(halves, [&, low, shift](size_t h) {
    uint32_t* own = counts[h].data();
    const size_t own_shift = shift;  // of a type that the counts cannot alias
    for (const Pair pair : half[h]) ++own[(pair.key - low) >> own_shift];
  });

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

  workers.for_each(halves, [&, low, shift, sorted](size_t h) {
    const auto place = [&bucket_of, low, shift](Pair pair) {
      return bucket_of[(pair.key - low) >> shift];
    };
    scatter(half[h], place, next[h].data(), sorted);
  });

  workers.for_each(buckets, [&](size_t bucket) {
    const std::span<Pair> part(sorted + start[bucket], sorted + start[bucket + 1]);
    // One thread reuses one spare, which then stays in the cache.
    Pair* spare = pairs.data() + (parallel ? start[bucket] : 0);
    if (bucket_bounds[bucket].bits() == 0) return;
    if (part.size() > kMostForInsertion && part.size() <= kMostForTwoPasses) {
      sort_in_two_passes(part, spare, bucket_bounds[bucket]);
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
  if (pairs.size() <= kMostForTwoPasses) return sort_in_two_passes(pairs, spare, bounds);
  split_and_sort(pairs, spare, bounds, Workers(1, 1));
  std::copy_n(spare, pairs.size(), pairs.begin());
}

template <typename Pair>
void sort_into(std::span<Pair> pairs, Pair* sorted, const Workers& workers, KeyRange known) {
  if (pairs.size() > kMostForTwoPasses) {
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
