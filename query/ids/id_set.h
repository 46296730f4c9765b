// Some IDs, arranged to turn down the many records that have none of them.
#pragma once

#include <span>
#include <vector>

#include "formats/base/checksum.h"

namespace riffle {

// A Bloom filter, which takes one word of the cache for each test.
class IdFilter {
 public:
  // `words` is a power of two, above 1. With 16 bits for each ID, under 1% of other IDs pass; with
  // 8, about 4%.
  IdFilter(std::span<const uint64_t> ids, size_t words)
      : words_(words), shift_(std::countl_zero(words - 1)) {
    for (const uint64_t id : ids) {
      const uint64_t hash = mix_bits(id);
      words_[hash >> shift_] |= bits_of(hash);
    }
  }

  bool may_hold(uint64_t id) const {
    const uint64_t hash = mix_bits(id);
    return (~words_[hash >> shift_] & bits_of(hash)) == 0;
  }

  // Free of branches, it waits for many misses of the cache at once.
  void test(std::span<const uint64_t> ids, uint8_t* mask) const {
    for (size_t i = 0; i < ids.size(); ++i) mask[i] = may_hold(ids[i]);
  }

 private:
  static uint64_t bits_of(uint64_t hash) {
    return uint64_t{1} << hash % 64 | uint64_t{1} << hash / 64 % 64 |
           uint64_t{1} << hash / 4096 % 64;
  }

  std::vector<uint64_t> words_;
  int shift_;
};

class IdSet {
 public:
  static constexpr uint32_t kAbsent = ~uint32_t{0};

  // The IDs are fewer than 2^31, and outlive the set. One that repeats has its last position.
  explicit IdSet(std::span<const uint64_t> ids)
      : ids_(ids),
        slots_(std::bit_ceil(2 * ids.size() + 256), kAbsent),
        filter_(ids, slots_.size() / 8) {
    for (uint32_t position = 0; position < ids.size(); ++position)
      slots_[slot_of(ids[position])] = position;
  }

  // True for these IDs, and for under 1% of others.
  bool may_hold(uint64_t id) const { return filter_.may_hold(id); }

  // The ID's position in the list, or kAbsent.
  uint32_t find(uint64_t id) const { return slots_[slot_of(id)]; }

  // Sets mask[i] to whether ids[i] is in the set.
  void test(std::span<const uint64_t> ids, uint8_t* mask) const {
    filter_.test(ids, mask);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (mask[i] != 0) [[unlikely]]
        mask[i] = find(ids[i]) != kAbsent;
    }
  }

 private:
  // The slot that holds the ID, or else a free one.
  size_t slot_of(uint64_t id) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = mix_bits(id) & mask;
    while (slots_[slot] != kAbsent && ids_[slots_[slot]] != id) slot = (slot + 1) & mask;
    return slot;
  }

  std::span<const uint64_t> ids_;
  std::vector<uint32_t> slots_;  // an open hash table of positions
  IdFilter filter_;
};

}  // namespace riffle
