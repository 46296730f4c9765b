// Reads the parts of a run, each checked against its checksum and its footer.
#pragma once

#include "formats/log/block_index.h"
#include "formats/log/log_reader.h"
#include "formats/block/pointer_block.h"
#include "formats/log/zone_map.h"

namespace riffle {

BlockIndex read_block_index(const LogReader& log, const Run& run);

// Of a record run, for a field that has one.
ZoneMap read_zone_map(const LogReader& log, const Run& run, const Schema& schema, size_t field);

// Of a pointer run or an ID run.
TargetTable read_targets(const LogReader& log, const Run& run);

// Consecutive blocks of a run, fetched with one read. The references outlive it.
class BlockReader {
 public:
  // `buffer` has room for index.extent(blocks).size bytes.
  BlockReader(const LogReader& log, const Run& run, const BlockIndex& index, BlockSpan blocks,
              MutableBytes buffer);

  // A block's records: in the buffer if it is raw, otherwise in `scratch`.
  Bytes records(size_t block, size_t record_size, Buffer& scratch) const;

  // A block's pointers. Its decoders fail without saying where; see LogReader::decoding.
  PointerBlock pointers(size_t block) const;
  // Decodes a block of pointers into run.rows_in(block) keys and tags. Either may be null.
  void pointers(size_t block, Key* keys, uint64_t* tags) const;

 private:
  Bytes payload(size_t block) const;

  const LogReader& log_;
  const Run& run_;
  const BlockIndex& index_;
  uint64_t offset_;
  Bytes frames_;
};

}  // namespace riffle
