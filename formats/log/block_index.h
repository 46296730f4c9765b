// Where each block of a run is, and the keys it starts and ends with.
#pragma once

#include <functional>
#include <vector>

#include "formats/base/function_ref.h"
#include "formats/log/run.h"

namespace riffle {

class BlockIndexBuilder {
 public:
  // For each block of the first column group, and then for each of the further groups'.
  void add(KeyRange keys, size_t frame_size);
  void add(size_t frame_size);
  Bytes bytes() const { return out_.bytes(); }

 private:
  ByteWriter out_;
  Key last_key_ = 0;
  size_t last_size_ = 0;
};

// The most that is read of some blocks at once: it stays in the processor's cache while it is
// checked.
constexpr size_t kReadSize = 256 * kKiB;

// Blocks begin to end - 1.
struct BlockSpan {
  size_t begin = 0;
  size_t end = 0;

  bool empty() const { return begin >= end; }
};

// Some of a run's column groups, ascending.
using Groups = std::span<const uint32_t>;
inline constexpr std::array<uint32_t, 1> kFirstGroup{0};

// Those of a run of records that hold these fields.
inline Groups groups_of(const Run& run, std::span<const uint32_t> fields) {
  return run.groups == 1 && !fields.empty() ? kFirstGroup : fields;
}

class BlockIndex {
 public:
  // Checks that the blocks are in order, and agree with the run in number, keys and size.
  static BlockIndex decode(Bytes payload, const Run& run);

  size_t size() const { return keys_.size(); }
  const KeyRange& keys(size_t block) const { return keys_[block]; }
  Extent extent(size_t block, size_t group = 0) const { return extent({block, block + 1}, group); }
  Extent extent(BlockSpan blocks, size_t group = 0) const {
    const uint64_t* offsets = &offsets_[group * size()];
    return {offsets[blocks.begin], offsets[blocks.end] - offsets[blocks.begin]};
  }
  uint64_t bytes(BlockSpan blocks, Groups groups) const;
  // The blocks whose keys overlap the range.
  BlockSpan overlapping(KeyRange range) const;

  // The blocks to fetch with one read for each group: the first of `blocks`, and those that are
  // worth adding. next_wanted(b) is the first block from b on that the caller needs.
  BlockSpan one_read(BlockSpan blocks, Groups groups,
                     FunctionRef<size_t(size_t)> next_wanted = std::identity()) const;

  size_t memory() const { return size() * sizeof(KeyRange) + offsets_.size() * sizeof(uint64_t); }

 private:
  std::vector<KeyRange> keys_;
  std::vector<uint64_t> offsets_;
};

}  // namespace riffle
