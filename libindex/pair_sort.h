// The one sort: a stable radix sort of keys that each carry a 32-bit tag.
#pragma once

#include <cstdint>
#include <span>

#include "formats/schema/key_order.h"
#include "libindex/workers.h"

namespace riffle {

struct NarrowPair {
  uint32_t key;
  uint32_t tag;
};

#pragma pack(push, 4)
struct WidePair {
  uint64_t key;
  uint32_t tag;
};
#pragma pack(pop)

constexpr size_t pair_size(size_t key_size) {
  return key_size > sizeof(uint32_t) ? sizeof(WidePair) : sizeof(NarrowPair);
}

// Calls visitor(Pair{}) with the pair type for keys of `key_size` bytes.
template <typename Visitor>
auto visit_pair(size_t key_size, Visitor&& visitor) {
  return key_size > sizeof(uint32_t) ? visitor(WidePair{}) : visitor(NarrowPair{});
}

// Leaves the pairs in order in `sorted`, which has room for as many, and garbage in `pairs`. There
// are fewer than 2^32. A caller that knows a range that holds every key saves a pass.
void sort_pairs(std::span<NarrowPair> pairs, NarrowPair* sorted, const Workers& workers,
                KeyRange bounds = KeyRange::none());
void sort_pairs(std::span<WidePair> pairs, WidePair* sorted, const Workers& workers,
                KeyRange bounds = KeyRange::none());

}  // namespace riffle
