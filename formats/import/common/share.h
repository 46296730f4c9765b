// How ranks divide the records or bytes of a step among themselves.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

namespace riffle::importing {

// The positions from begin up to, but not including, end.
struct Interval {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
  bool empty() const { return begin == end; }

  // The part that lies in the `count` positions from `first`, counted from `first`.
  Interval within(uint64_t first, uint64_t count) const {
    const auto place = [=](uint64_t at) { return std::clamp(at, first, first + count) - first; };
    return {place(begin), place(end)};
  }
};

struct Share {
  uint64_t rank = 0;
  uint64_t ranks = 1;

  // This rank's part of `total` positions. Parts follow rank order and differ by at most one.
  Interval of(uint64_t total) const {
    const auto start = [&](uint64_t r) { return total / ranks * r + std::min(r, total % ranks); };
    return {start(rank), start(rank + 1)};
  }
};

// Lays `parts` end to end, and calls read(part, positions) for each that holds some of the share.
template <typename Parts, typename SizeOf, typename Read>
void for_each_part(const Parts& parts, SizeOf size_of, Share share, const Read& read) {
  uint64_t total = 0, first = 0;
  for (const auto& part : parts) total += std::invoke(size_of, part);
  for (const auto& part : parts) {
    const Interval positions = share.of(total).within(first, std::invoke(size_of, part));
    if (!positions.empty()) read(part, positions);
    first += std::invoke(size_of, part);
  }
}

}  // namespace riffle::importing
