// Where each block of a run is, and the keys it starts and ends with.
#pragma once

#include <functional>
#include <vector>

#include "formats/base/function_ref.h"
#include "formats/log/run.h"

namespace riffle {

class BlockIndexBuilder {
 public:
  void add(KeyRange keys, size_t frame_size);
  Bytes bytes() const { return out_.bytes(); }

 private:
  ByteWriter out_;
  Key last_key_ = 0;
  size_t last_size_ = 0;
};

// The most that one read of blocks fetches: it stays in the processor's cache while it is checked.
constexpr size_t kReadSize = 256 * kKiB;

// Blocks begin to end - 1.
struct BlockSpan {
  size_t begin = 0;
  size_t end = 0;

  bool empty() const { return begin >= end; }
};

class BlockIndex {
 public:
  // Checks that the blocks are in order, and agree with the run in number, keys and size.
  static BlockIndex decode(Bytes payload, const Run& run);

  size_t size() const { return keys_.size(); }
  const KeyRange& keys(size_t block) const { return keys_[block]; }
  Extent extent(size_t block) const { return extent({block, block + 1}); }
  Extent extent(BlockSpan blocks) const {
    return {offsets_[blocks.begin], offsets_[blocks.end] - offsets_[blocks.begin]};
  }
  // The blocks whose keys overlap the range.
  BlockSpan overlapping(KeyRange range) const;

  // The blocks to fetch with one read: the first of `blocks`, and those that are worth adding.
  // next_wanted(b) is the first block from b on that the caller needs.
  BlockSpan one_read(BlockSpan blocks, FunctionRef<size_t(size_t)> next_wanted) const;
  BlockSpan one_read(BlockSpan blocks) const { return one_read(blocks, std::identity()); }

  size_t memory() const { return size() * (sizeof(KeyRange) + sizeof(uint64_t)); }

 private:
  std::vector<KeyRange> keys_;
  std::vector<uint64_t> offsets_;
};

}  // namespace riffle
