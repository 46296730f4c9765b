// Records that are picked by something other than their values' bounds: a sample, or those whose
// IDs pass a test in other steps.
#pragma once

#include "libindex/tile.h"

namespace riffle {

// Blocks of records `first` to `end - 1` of a log, as Run::first_block numbers them.
struct BlockRange {
  uint32_t log = 0;
  uint64_t first = 0;
  uint64_t end = std::numeric_limits<uint64_t>::max();

  static BlockRange of(Target block) {
    return {block.log, block.number, block.number + uint64_t{1}};
  }

  // Whether it has the block of any of some elements, which are in the order of their blocks.
  template <typename Elements, typename BlockOf>
  bool contains_any(const Elements& elements, BlockOf block_of) const {
    const auto next =
        std::ranges::lower_bound(elements, Target{log, static_cast<uint32_t>(first)}, {}, block_of);
    if (next == elements.end()) return false;
    const Target block = std::invoke(block_of, *next);
    return block.log == log && block.number < end;
  }
};

// Some rows of those that a tile keeps, and the block that it holds.
struct TileRows {
  static constexpr size_t kMost = 1024;

  Tile& tile;
  int64_t step;
  Target block;
  size_t first;
  size_t count;
};

// Safe to share between threads.
class RecordSet {
 public:
  virtual ~RecordSet() = default;

  // The field that test() reads, if any.
  virtual std::optional<size_t> field() const { return std::nullopt; }
  // False only if none of its records is in these blocks.
  virtual bool may_be_in(BlockRange /*blocks*/) const { return true; }
  // Sets a byte for each row: 1 if it is in the set, or 0.
  virtual void test(const TileRows& rows, uint8_t* mask) const = 0;
};

}  // namespace riffle
