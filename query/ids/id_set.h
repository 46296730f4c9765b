// Some IDs, arranged to turn down the many records that have none of them.
#pragma once

#include <span>
#include <vector>

#include "formats/base/checksum.h"

namespace riffle {

class IdSet {
 public:
  static constexpr uint32_t kAbsent = ~uint32_t{0};

  // The IDs are fewer than 2^31, and outlive the set. One that repeats has its last position.
  explicit IdSet(std::span<const uint64_t> ids)
      : ids_(ids),
        slots_(std::bit_ceil(2 * ids.size() + 256), kAbsent),
        filter_(slots_.size() / 8),
        shift_(std::countl_zero(filter_.size() - 1)) {
    for (uint32_t position = 0; position < ids.size(); ++position) {
      const uint64_t hash = mix_bits(ids[position]);
      filter_[hash >> shift_] |= filter_bits(hash);
      slots_[slot_of(ids[position])] = position;
    }
  }

  // True for these IDs, and for under 1% of others.
  bool may_hold(uint64_t id) const {
    const uint64_t hash = mix_bits(id);
    return (~filter_[hash >> shift_] & filter_bits(hash)) == 0;
  }

  // The ID's position in the list, or kAbsent.
  uint32_t find(uint64_t id) const { return slots_[slot_of(id)]; }

  // Sets mask[i] to whether ids[i] is in the set, and at a position below `end`.
  void test(std::span<const uint64_t> ids, uint8_t* mask, uint32_t end = kAbsent) const {
    // Free of branches, this loop waits for many misses of the cache at once.
    for (size_t i = 0; i < ids.size(); ++i) mask[i] = may_hold(ids[i]);
    for (size_t i = 0; i < ids.size(); ++i) {
      if (mask[i] != 0) [[unlikely]]
        mask[i] = find(ids[i]) < end;
    }
  }

 private:
  static uint64_t filter_bits(uint64_t hash) {
    return uint64_t{1} << hash % 64 | uint64_t{1} << hash / 64 % 64 |
           uint64_t{1} << hash / 4096 % 64;
  }

  // The slot that holds the ID, or else a free one.
  size_t slot_of(uint64_t id) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = mix_bits(id) & mask;
    while (slots_[slot] != kAbsent && ids_[slots_[slot]] != id) slot = (slot + 1) & mask;
    return slot;
  }

  std::span<const uint64_t> ids_;
  std::vector<uint32_t> slots_;   // an open hash table of positions
  std::vector<uint64_t> filter_;  // a Bloom filter, small enough for the cache
  int shift_;
};

}  // namespace riffle
