#include "formats/block/pointer_block.h"

#include "formats/block/record_block.h"

namespace riffle {

size_t encode_pointer_block(std::span<const Key> keys, std::span<const uint64_t> tags,
                            unsigned tag_width, uint8_t* out) {
  out[0] = static_cast<uint8_t>(tag_width);
  uint8_t* end = pack_sorted(keys, pack_bits(tags, tag_width, out + 1));
  store(end++, BlockEncoding::packed_pointers);
  return static_cast<size_t>(end - out);
}

PointerBlock::PointerBlock(Bytes payload, size_t count) : count_(count) {
  expect(take_encoding(payload) == BlockEncoding::packed_pointers, "a block holds no pointers");
  ByteReader in(payload);
  tag_width_ = in.fixed<uint8_t>();
  expect(tag_width_ <= 32, "tags are too wide");
  tags_ = in.raw(packed_size(count, tag_width_));
  keys_ = in.rest();
}

void PointerBlock::keys(Key* out) const {
  ByteReader in(keys_);
  unpack_sorted(in, {out, count_});
}

void PointerBlock::tags(uint64_t* out) const {
  ByteReader in(tags_);
  unpack_bits(in, tag_width_, {out, count_});
}

uint32_t PointerBlock::tag(size_t entry) const {
  const size_t bit = entry * tag_width_;
  uint64_t word = 0;
  std::memcpy(&word, tags_.data() + bit / 8, std::min(sizeof(word), tags_.size() - bit / 8));
  return static_cast<uint32_t>(word >> bit % 8 & ((uint64_t{1} << tag_width_) - 1));
}

uint32_t TargetTable::add(Target first, uint32_t count) {
  if (!stretches_.empty()) {
    // A long slice arrives in pieces, each starting at or right after the previous one's end.
    const Stretch& last = stretches_.back();
    const uint64_t last_count = tag_count_ - last.first_tag;
    if (first.log == last.first.log && first.number >= last.first.number &&
        first.number <= last.first.number + last_count) {
      const uint32_t tag = last.first_tag + (first.number - last.first.number);
      tag_count_ = std::max(tag_count_, tag + count);
      return tag;
    }
  }
  stretches_.push_back({tag_count_, first});
  tag_count_ += count;
  return stretches_.back().first_tag;
}

void TargetTable::clear() {
  stretches_.clear();
  tag_count_ = 0;
}

Target TargetTable::resolve(uint64_t tag) const {
  expect(tag < tag_count_, "a pointer has no target");
  const Stretch& stretch =
      std::partition_point(stretches_.begin(), stretches_.end(),
                           [tag](const Stretch& s) { return s.first_tag <= tag; })[-1];
  return {stretch.first.log, static_cast<uint32_t>(stretch.first.number + tag - stretch.first_tag)};
}

Buffer TargetTable::encode() const {
  ByteWriter out;
  out.varint(stretches_.size());
  for (size_t i = 0; i < stretches_.size(); ++i) {
    const uint32_t end = i + 1 < stretches_.size() ? stretches_[i + 1].first_tag : tag_count_;
    out.varint(stretches_[i].first.log);
    out.varint(stretches_[i].first.number);
    out.varint(end - stretches_[i].first_tag);
  }
  return out.take();
}

TargetTable TargetTable::decode(Bytes payload) {
  ByteReader in(payload);
  TargetTable table;
  table.stretches_.resize(in.count(3));
  for (Stretch& stretch : table.stretches_) {
    stretch.first_tag = table.tag_count_;
    stretch.first.log = in.varint32();
    stretch.first.number = in.varint32();
    const uint32_t room = ~std::max(table.tag_count_, stretch.first.number);
    table.tag_count_ += static_cast<uint32_t>(in.varint_up_to(room));
  }
  return table;
}

}  // namespace riffle
