#include "formats/log/block_index.h"

#include <algorithm>

#include "formats/base/checksum.h"

namespace riffle {

void BlockIndexBuilder::add(KeyRange keys, size_t frame_size) {
  out_.varint(keys.low - last_key_);
  out_.varint(keys.high - keys.low);
  last_key_ = keys.high;
  add(frame_size);
}

// Sizes are XORed with their predecessor, so blocks of like size cost one byte.
void BlockIndexBuilder::add(size_t frame_size) {
  out_.varint(frame_size ^ last_size_);
  last_size_ = frame_size;
}

BlockIndex BlockIndex::decode(Bytes payload, const Run& run) {
  constexpr uint64_t kLargestFrame = 2 * kMiB;
  const size_t blocks = run.block_count();
  expect(blocks > 0 && blocks <= payload.size() / (2 + run.groups), "the block index is too short");
  BlockIndex index;
  index.keys_.resize(blocks);
  index.offsets_.resize(blocks * run.groups + 1, run.offset);
  ByteReader in(payload);
  Key key = 0;
  uint64_t size = 0;
  for (size_t block = 0; block < blocks * run.groups; ++block) {
    if (block < blocks) {
      key += in.varint_up_to(run.keys.high - key);
      index.keys_[block].low = key;
      key += in.varint_up_to(run.keys.high - key);
      index.keys_[block].high = key;
    }
    size ^= in.varint();
    expect(size > kChecksumSize && size <= kLargestFrame, "a block has an impossible size");
    index.offsets_[block + 1] = index.offsets_[block] + size;
  }
  expect(index.offsets_.back() == run.blocks().end() &&
             KeyRange{index.keys_.front().low, key} == run.keys,
         "the block index disagrees with the footer");
  return index;
}

uint64_t BlockIndex::bytes(BlockSpan blocks, Groups groups) const {
  uint64_t sum = 0;
  for (const uint32_t group : groups) sum += extent(blocks, group).size;
  return sum;
}

BlockSpan BlockIndex::one_read(BlockSpan blocks, Groups groups,
                               FunctionRef<size_t(size_t)> next_wanted) const {
  // Reading over a small gap is cheaper than another call, even from the page cache.
  constexpr uint64_t kLargestGap = 9 * kKiB;
  BlockSpan read{blocks.begin, blocks.begin + 1};
  while (read.end < blocks.end) {
    const size_t next = next_wanted(read.end);
    if (next >= blocks.end || bytes({read.end, next}, groups) > kLargestGap ||
        bytes({read.begin, next + 1}, groups) > kReadSize) {
      break;
    }
    read.end = next + 1;
  }
  return read;
}

BlockSpan BlockIndex::overlapping(KeyRange range) const {
  if (range.empty()) return {};
  const auto begin = std::partition_point(
      keys_.begin(), keys_.end(), [&](const KeyRange& block) { return block.high < range.low; });
  const auto end = std::partition_point(
      begin, keys_.end(), [&](const KeyRange& block) { return block.low <= range.high; });
  return {static_cast<size_t>(begin - keys_.begin()), static_cast<size_t>(end - keys_.begin())};
}

}  // namespace riffle
