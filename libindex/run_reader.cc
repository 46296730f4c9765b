#include "libindex/run_reader.h"

#include "formats/block/record_block.h"

namespace riffle {

BlockIndex read_block_index(const LogReader& log, const Run& run) {
  const Buffer payload = log.read_frame(run.index());
  return log.decoding(run.index().offset, [&] { return BlockIndex::decode(payload, run); });
}

ZoneMap read_zone_map(const LogReader& log, const Run& run, const Schema& schema, size_t field) {
  const Extent frame =
      log.decoding(run.side().offset, [&] { return zone_map_extent(schema, run, field); });
  return ZoneMap::decode(log.read_frame(frame), schema.fields()[field].type, zone_count(run));
}

TargetTable read_targets(const LogReader& log, const Run& run) {
  const Buffer payload = log.read_frame(run.side());
  return log.decoding(run.side().offset, [&] { return TargetTable::decode(payload); });
}

BlockReader::BlockReader(const LogReader& log, const Run& run, const BlockIndex& index,
                         BlockSpan blocks, MutableBytes buffer)
    : log_(log), run_(run), index_(index), offset_(index.extent(blocks).offset) {
  buffer = buffer.first(index.extent(blocks).size);
  log.read(offset_, buffer);
  frames_ = buffer;
}

Bytes BlockReader::payload(size_t block) const {
  const Extent frame = index_.extent(block);
  return log_.check_frame(frame.offset, frames_.subspan(frame.offset - offset_, frame.size));
}

Bytes BlockReader::records(size_t block, size_t record_size, Buffer& scratch) const {
  const Bytes checked = payload(block);
  return log_.decoding(index_.extent(block).offset, [&] {
    return decode_record_block(checked, run_.rows_in(block) * record_size, scratch);
  });
}

PointerBlock BlockReader::pointers(size_t block) const {
  const Bytes checked = payload(block);
  return log_.decoding(index_.extent(block).offset,
                       [&] { return PointerBlock(checked, run_.rows_in(block)); });
}

void BlockReader::pointers(size_t block, Key* keys, uint64_t* tags) const {
  const PointerBlock entries = pointers(block);
  log_.decoding(index_.extent(block).offset, [&] {
    if (tags != nullptr) entries.tags(tags);
    if (keys == nullptr) return;
    entries.keys(keys);
    expect(KeyRange{keys[0], keys[entries.size() - 1]} == index_.keys(block),
           "a block disagrees with its index");
  });
}

}  // namespace riffle
