// Reads the parts of a run, each checked against its checksum and its footer.
#pragma once

#include "formats/block/pointer_block.h"
#include "formats/block/record_block.h"
#include "formats/log/block_index.h"
#include "formats/log/block_sums.h"
#include "formats/log/log_reader.h"
#include "formats/log/zone_map.h"

namespace riffle {

BlockIndex read_block_index(const LogReader& log, const Run& run);

// Of a record run, for a field that has one.
ZoneMap read_zone_map(const LogReader& log, const Run& run, const KeyedSchema& schema,
                      size_t field);

// Of a pointer run or an ID run.
TargetTable read_targets(const LogReader& log, const Run& run);

// Of a pointer, owned or unrouted run, in a step that has a weight.
BlockSums read_block_sums(const LogReader& log, const Run& run);

// Consecutive blocks of a run. Each column group is read when it is first asked for. The reader can
// be opened again and again, and keeps its memory.
class BlockReader {
 public:
  // Frames go to `buffer`, and to the heap if that is too small. A tolerant reader tries a block
  // alone if it cannot be read with its neighbours, as where a file is cut off.
  explicit BlockReader(MutableBytes buffer = {}, bool is_tolerant = false)
      : buffer_(buffer), is_tolerant_(is_tolerant) {}

  // An eager group is fetched with one read. Any other is fetched a block at a time, and more at a
  // time while every block is wanted. The arguments outlive their use.
  void open(const LogReader& log, const Run& run, const BlockIndex& index, BlockSpan blocks,
            Groups eager = kFirstGroup);

  const Run& run() const { return *run_; }
  const BlockIndex& index() const { return *index_; }

  // It is valid until the reader is opened again. Blocks are asked for in ascending order.
  Bytes payload(size_t block, size_t group);
  // Runs a decoder of that payload, and adds the place to its failure.
  template <typename Decode>
  auto decoding(size_t block, size_t group, Decode decode) const {
    return log_->decoding(index_->extent(block, group).offset, decode);
  }

  // A block's pointers. Its decoders fail without saying where.
  PointerBlock pointers(size_t block);
  // Decodes a block of pointers into run.rows_in(block) keys and tags. Either may be null.
  void pointers(size_t block, Key* keys, uint64_t* tags);
  // The weights that those pointers carry, as an aligned array.
  void weights(size_t block, const Field& weight, uint8_t* out);

 private:
  struct Group {
    BlockSpan held;
    const uint8_t* frames = nullptr;
    size_t ahead = 1;   // blocks to fetch at once
    size_t wanted = 0;  // the block after the one asked for last
  };

  MutableBytes room(size_t size);
  void fetch(BlockSpan blocks, size_t group);

  MutableBytes buffer_;
  size_t used_ = 0;
  Buffer own_buffer_;
  std::vector<Buffer> overflow_;
  bool is_tolerant_;

  const LogReader* log_ = nullptr;
  const Run* run_ = nullptr;
  const BlockIndex* index_ = nullptr;
  BlockSpan blocks_;
  Groups eager_;
  std::vector<Group> groups_;
};

}  // namespace riffle
