// A cut divides keys between two owners. A table of P - 1 ascending cuts divides them among P.
#pragma once

#include <cstdint>
#include <span>

#include "formats/schema/key_order.h"

namespace riffle {

// Keys below `key` fall below the cut, and so does a share of those equal to it, so that even a
// step whose keys are all the same can be divided evenly.
struct Cut {
  static constexpr uint64_t kWhole = uint64_t{1} << 32;

  Key key = 0;
  uint64_t share = 0;  // out of kWhole

  auto operator<=>(const Cut&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Fewer than 2^32 keys in order.
struct SortedKeys {
  std::span<const Key> keys;
  // Rounds shares of ties up or down. It varies from batch to batch, so the errors cancel.
  uint32_t dither = 0;

  // How many fall below the cut.
  size_t count_below(const Cut& cut) const;
};

// Adds to counts[i] the keys that the table gives owner i.
void tally_keys(const SortedKeys& sorted, std::span<const Cut> table, std::span<uint64_t> counts);

}  // namespace riffle
