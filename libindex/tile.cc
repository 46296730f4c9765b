#include "libindex/tile.h"

namespace riffle {
namespace {

template <typename T>
T* at_least(std::vector<T>& buffer, size_t size) {
  if (buffer.size() < size) buffer.resize(size);
  return buffer.data();
}

}  // namespace

void Tile::open(BlockReader& blocks, size_t block) {
  blocks_ = &blocks;
  block_ = block;
  opened_at_ = ++now_;
  at_least(groups_, blocks.run().groups);
  kept_ = Kept::all;
  first_ = 0;
  size_ = span_ = blocks.run().rows_in(block);
}

RecordBlock& Tile::opened(size_t group) {
  Group& state = groups_[group];
  if (state.stamp == opened_at_) return state.block;
  const std::span<const Field> fields = schema_->fields();
  const Run& run = blocks_->run();
  const Bytes payload = blocks_->payload(block_, group);
  blocks_->decoding(block_, group, [&] {
    state.block.open(payload, run.groups == 1 ? fields : fields.subspan(group, 1),
                     run.rows_in(block_));
  });
  state.stamp = opened_at_;
  return state.block;
}

void Tile::load_all() {
  for (size_t group = 0; group < blocks_->run().groups; ++group) {
    RecordBlock& block = opened(group);
    blocks_->decoding(block_, group, [&] { block.decompress(); });
  }
}

void Tile::keep(size_t first, size_t count) {
  if (count == size_) return;
  first_ += first;
  size_ = span_ = count;
  ++now_;
}

void Tile::keep_if(FunctionRef<void(uint8_t*)> test) {
  if (size_ == 0) return;
  list_kept();
  uint8_t* mask = at_least(mask_, size_);
  test(mask);
  uint16_t count = 0;
  static_assert(kMostBlockRows <= std::numeric_limits<decltype(count)>::max());
  for (size_t row = 0; row < size_; ++row) count += mask[row];
  if (count == size_) return;

  if (kept_ == Kept::all) {
    // A count needs no list.
    kept_ = Kept::masked;
  } else {
    for (size_t row = 0, listed = 0; row < size_; listed += mask[row++]) list_[listed] = list_[row];
  }
  size_ = count;
  ++now_;
}

// Also narrows the span to the kept rows, so that a few of them cost little to decode.
void Tile::list_kept() {
  if (kept_ != Kept::masked) return;
  const auto* mask = static_cast<const uint8_t*>(std::memchr(mask_.data(), 1, span_));
  uint32_t* list = at_least(list_, size_);
  uint32_t row = 0;
  for (size_t listed = 0, end = size_; listed < end; listed += mask[row++]) list[listed] = row;
  first_ += static_cast<size_t>(mask - mask_.data());
  span_ = row;
  kept_ = Kept::listed;
}

void Tile::decode(size_t field, uint8_t* out) {
  const size_t group = blocks_->run().group_of(field);
  RecordBlock& block = opened(group);
  blocks_->decoding(block_, group, [&] { block.decode(field - group, first_, span_, out); });
}

void Tile::copy(size_t field, uint8_t* out) {
  if (size_ == 0) return;
  const size_t size = schema_->fields()[field].size();
  if (columns_[field].stamp == now_) {
    std::memcpy(out, columns_[field].values.data(), size_ * size);
    return;
  }
  list_kept();
  if (size_ == span_) return decode(field, out);
  decode(field, at_least(scratch_, span_ * size));
  StridedValues::column(scratch_.data(), size).gather(list_.data(), size_, out, size);
}

StridedValues Tile::values(size_t field) {
  Column& column = columns_[field];
  const size_t size = schema_->fields()[field].size();
  if (column.stamp != now_) copy(field, at_least(column.values, size_ * size));
  column.stamp = now_;
  return StridedValues::column(column.values.data(), size);
}

}  // namespace riffle
