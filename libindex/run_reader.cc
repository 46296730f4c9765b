#include "libindex/run_reader.h"

namespace riffle {

BlockIndex read_block_index(const LogReader& log, const Run& run) {
  const Buffer payload = log.read_frame(run.index());
  return log.decoding(run.index().offset, [&] { return BlockIndex::decode(payload, run); });
}

ZoneMap read_zone_map(const LogReader& log, const Run& run, const KeyedSchema& schema,
                      size_t field) {
  const Extent frame =
      log.decoding(run.side().offset, [&] { return zone_map_extent(schema, run, field); });
  return ZoneMap::decode(log.read_frame(frame), schema.fields()[field].type, zone_count(run));
}

TargetTable read_targets(const LogReader& log, const Run& run) {
  const Buffer payload = log.read_frame(run.table());
  return log.decoding(run.side().offset, [&] { return TargetTable::decode(payload); });
}

BlockSums read_block_sums(const LogReader& log, const Run& run) {
  Buffer payload = log.read_frame(run.sums());
  return log.decoding(run.sums().offset,
                      [&] { return BlockSums::decode(std::move(payload), run.block_count()); });
}

void BlockReader::open(const LogReader& log, const Run& run, const BlockIndex& index,
                       BlockSpan blocks, Groups eager) {
  if (const size_t size = index.bytes(blocks, eager); size > buffer_.size()) {
    own_buffer_.resize(size);
    buffer_ = own_buffer_;
  }
  used_ = 0;
  overflow_.clear();
  groups_.resize(run.groups);
  for (Group& group : groups_) {
    // What was wanted up to the end of the last blocks is likely to be wanted further.
    group = {{}, nullptr, group.ahead, group.wanted == blocks_.end ? blocks.begin : index.size()};
  }
  log_ = &log;
  run_ = &run;
  index_ = &index;
  blocks_ = blocks;
  eager_ = eager;
}

MutableBytes BlockReader::room(size_t size) {
  if (size > buffer_.size() - used_) return overflow_.emplace_back(size);
  return buffer_.subspan(std::exchange(used_, used_ + size), size);
}

void BlockReader::fetch(BlockSpan blocks, size_t group) {
  const Extent extent = index_->extent(blocks, group);
  const MutableBytes frames = room(extent.size);
  try {
    log_->read(extent.offset, frames);
  } catch (const Error&) {
    if (!is_tolerant_ || blocks.end == blocks.begin + 1) throw;
    eager_ = {};
    groups_[group].ahead = 1;
    return fetch({blocks.begin, blocks.begin + 1}, group);
  }
  groups_[group].held = blocks;
  groups_[group].frames = frames.data();
}

Bytes BlockReader::payload(size_t block, size_t group) {
  Group& state = groups_[group];
  if (block >= state.held.end) {
    state.ahead = block == state.wanted ? std::min(2 * state.ahead, index_->size()) : 1;
    const bool is_eager = std::ranges::binary_search(eager_, group);
    fetch({block, is_eager ? blocks_.end : std::min(blocks_.end, block + state.ahead)}, group);
  }
  state.wanted = block + 1;
  const Extent frame = index_->extent(block, group);
  const size_t within = index_->extent({state.held.begin, block}, group).size;
  return log_->check_frame(frame.offset, {state.frames + within, frame.size});
}

PointerBlock BlockReader::pointers(size_t block) {
  const Bytes checked = payload(block, 0);
  return decoding(block, 0, [&] { return PointerBlock(checked, run_->rows_in(block)); });
}

void BlockReader::weights(size_t block, const Field& weight, uint8_t* out) {
  decoding(block, 0, [&] { expect(run_->groups > 1, "pointers lack their weights"); });
  const Bytes checked = payload(block, 1);
  decoding(block, 1, [&] {
    RecordBlock weights;
    weights.open(checked, {&weight, 1}, run_->rows_in(block));
    weights.decode(0, 0, run_->rows_in(block), out);
  });
}

void BlockReader::pointers(size_t block, Key* keys, uint64_t* tags) {
  const PointerBlock entries = pointers(block);
  decoding(block, 0, [&] {
    if (tags != nullptr) entries.tags(tags);
    if (keys == nullptr) return;
    entries.keys(keys);
    expect(KeyRange{keys[0], keys[entries.size() - 1]} == index_->keys(block),
           "a block disagrees with its index");
  });
}

}  // namespace riffle
