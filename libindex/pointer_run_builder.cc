#include "libindex/pointer_run_builder.h"

namespace riffle {
namespace {

// Fingerprints keep this many bits more than it takes to count the log's entries so far. Run k
// then gives at most one false hit in 128 k look-ups, so their sum hardly grows with the step.
constexpr unsigned kSpareFingerprintBits = 7;
// A histogram reads the block at each edge of a bin whole, and weights or the numbers of blocks
// make it larger.
constexpr size_t kShortBlockRows = 256;

size_t sorting_field(const KeyedSchema& schema, RunKind kind, size_t indexed) {
  if (kind == RunKind::index) return indexed;
  return holds_ids(kind) ? schema.id.value_or(0) : schema.key;
}

}  // namespace

PointerRunBuilder::PointerRunBuilder(const KeyedSchema& schema, RunKind kind, MutableBytes pairs,
                                     MutableBytes scratch, LogWriter& log, const Workers& workers,
                                     size_t field)
    : kind_(kind),
      field_(static_cast<uint32_t>(sorting_field(schema, kind, field))),
      key_size_(holds_ids(kind) ? sizeof(uint32_t) : schema.fields()[field_].size()),
      pairs_(pairs),
      scratch_(scratch),
      log_(log),
      workers_(workers),
      capacity_(pairs.size() / pair_size(key_size_)),
      // Half of the heap is for the table, and half for its encoding and the block index.
      most_stretches_(capacity_ * kHeapPerEntry / 2 / TargetTable::kStretchMemory + 1) {
  targets_.reserve(most_stretches_);
}

void PointerRunBuilder::carry(const Field& weight, MutableBytes memory) {
  weight_encoder_.emplace(weight, kShortBlockRows);
  tags_ = array_of<uint32_t>(memory).data();
  weights_ = &memory[capacity_ * sizeof(uint32_t)];
}

size_t PointerRunBuilder::make_room(size_t wanted, uint64_t targets) {
  if (count_ == capacity_ || targets_.stretch_count() == most_stretches_ ||
      targets_.tag_count() + targets > std::numeric_limits<uint32_t>::max()) {
    flush();
  }
  return std::min(wanted, capacity_ - count_);
}

void PointerRunBuilder::add_keys(Target first, std::span<const Key> keys, const uint8_t* weights,
                                 std::span<const uint64_t> blocks) {
  const auto targets = static_cast<uint32_t>(blocks.empty() ? 1 : std::ranges::max(blocks) + 1);
  for (size_t done = 0; done < keys.size();) {
    const size_t count = make_room(keys.size() - done, targets);
    const uint32_t tag = targets_.add(first, targets);
    const auto tag_of = [&](size_t i) {
      return blocks.empty() ? tag : tag + static_cast<uint32_t>(blocks[done + i]);
    };
    visit_pair(key_size_, [&]<typename Pair>(Pair) {
      Pair* out = array_of<Pair>(pairs_).data() + count_;
      const bool has_weights = weight_encoder_.has_value();
      const auto place = static_cast<uint32_t>(count_);
      for (uint32_t i = 0; i < count; ++i) {
        out[i] = {static_cast<decltype(Pair::key)>(keys[done + i]),
                  has_weights ? place + i : tag_of(i)};
      }
    });
    if (weight_encoder_) {
      const size_t size = weight_encoder_->field().size();
      for (size_t i = 0; i < count; ++i) tags_[count_ + i] = tag_of(i);
      std::memcpy(weights_ + count_ * size, weights + done * size, count * size);
    }
    // Those of a source run ascend.
    const std::span<const Key> added = keys.subspan(done, count);
    const auto [low, high] = blocks.empty()
                                 ? std::ranges::minmax_result<Key>{added.front(), added.back()}
                                 : std::ranges::minmax(added);
    bounds_.include({low, high});
    count_ += count;
    done += count;
  }
}

void PointerRunBuilder::add_ids(uint32_t log, std::span<const NarrowPair> ids) {
  while (!ids.empty()) {
    const uint32_t first = ids.front().tag;
    const size_t count = make_room(ids.size(), ids.back().tag - first + 1);
    const uint32_t to_tag = targets_.add({log, first}, ids[count - 1].tag - first + 1) - first;
    bounds_ = {0, std::numeric_limits<uint32_t>::max()};
    NarrowPair* out = array_of<NarrowPair>(pairs_).data() + count_;
    for (size_t i = 0; i < count; ++i) out[i] = {ids[i].key, ids[i].tag + to_tag};
    count_ += count;
    ids = ids.subspan(count);
  }
}

template <typename Pair>
BlockSums PointerRunBuilder::write_weights(const Run& run, const Pair* sorted,
                                           BlockIndexBuilder& index) {
  const Field& field = weight_encoder_->field();
  uint8_t* out = weight_encoder_->weights();
  BlockSums sums;
  std::array<uint32_t, kShortBlockRows> order;
  for (size_t block = 0; block < run.block_count(); ++block, sorted += run.block_rows) {
    const size_t count = run.rows_in(block);
    for (size_t i = 0; i < count; ++i) order[i] = sorted[i].tag;
    StridedValues::column(weights_, field.size()).gather(order.data(), count, out, field.size());
    sums.add(WeightSum::of(field.type, StridedValues::column(out, field.size()), count));
    const Bytes payload = weight_encoder_->encode(count);
    log_.append_frame(payload);
    index.add(payload.size() + kChecksumSize);
  }
  return sums;
}

template <typename Pair>
void PointerRunBuilder::write_run() {
  const Pair* sorted = array_of<Pair>(scratch_).data();
  sort_pairs(array_of<Pair>(pairs_).first(count_), array_of<Pair>(scratch_).data(), workers_,
             bounds_);

  Run run;
  run.kind = kind_;
  run.field = field_;
  run.block_rows = weight_encoder_ || kind_ == RunKind::index ? kShortBlockRows : kPointerBlockRows;
  run.groups = weight_encoder_ ? 2 : 1;
  run.count = count_;
  run.offset = log_.size();
  if (holds_ids(kind_)) {
    const auto kept =
        static_cast<unsigned>(std::bit_width(totals_.count + count_)) + kSpareFingerprintBits;
    run.key_shift = 32 - std::min(kept, 32U);
  }

  const unsigned tag_width = packing_width(targets_.tag_count() - 1);
  const unsigned shift = run.key_shift;
  BlockIndexBuilder index;
  std::array<Key, kPointerBlockRows> keys;
  std::array<uint64_t, kPointerBlockRows> tags;
  std::array<uint8_t, most_pointer_block_size(kPointerBlockRows)> encoded;
  for (size_t block = 0; block < run.block_count(); ++block) {
    const Pair* entries = sorted + block * run.block_rows;
    const size_t count = run.rows_in(block);
    for (size_t i = 0; i < count; ++i) {
      keys[i] = entries[i].key >> shift;
      tags[i] = entries[i].tag;
    }
    for (size_t i = 0; weight_encoder_ && i < count; ++i) tags[i] = tags_[tags[i]];
    const Bytes payload(encoded.data(),
                        encode_pointer_block({keys.data(), count}, {tags.data(), count}, tag_width,
                                             encoded.data()));
    log_.append_frame(payload);
    const KeyRange range{keys[0], keys[count - 1]};
    index.add(range, payload.size() + kChecksumSize);
    run.keys.include(range);
  }

  const BlockSums sums = weight_encoder_ ? write_weights(run, sorted, index) : BlockSums();
  run.blocks_size = log_.size() - run.offset;
  log_.append_frame(targets_.encode());
  totals_.add(run);
  bytes_written_ += log_.end_run(run, sums.bytes(), index.bytes()).size();
}

void PointerRunBuilder::flush() {
  if (count_ == 0) return;
  visit_pair(key_size_, [&]<typename Pair>(Pair) { write_run<Pair>(); });
  count_ = 0;
  bounds_ = KeyRange::none();
  targets_.clear();
}

}  // namespace riffle
