#include "libindex/pointer_run_builder.h"

#include "formats/log/block_index.h"

namespace riffle {
namespace {

// Fingerprints keep this many bits more than it takes to count the log's entries so far. Run k
// then gives at most one false hit in 128 k look-ups, so their sum hardly grows with the step.
constexpr unsigned kSpareFingerprintBits = 7;

}  // namespace

PointerRunBuilder::PointerRunBuilder(const KeyedSchema& schema, RunKind kind, MutableBytes pairs,
                                     MutableBytes scratch, LogWriter& log, const Workers& workers)
    : kind_(kind),
      field_(static_cast<uint32_t>(holds_ids(kind) ? schema.id.value_or(0) : schema.key)),
      key_size_(holds_ids(kind) ? sizeof(uint32_t) : schema.key_field().size()),
      pairs_(pairs),
      scratch_(scratch),
      log_(log),
      workers_(workers),
      capacity_(pairs.size() / pair_size(key_size_)),
      // Half of the heap is for the table, and half for its encoding and the block index.
      most_stretches_(capacity_ * kHeapPerEntry / 2 / TargetTable::kStretchMemory + 1) {
  targets_.reserve(most_stretches_);
}

size_t PointerRunBuilder::make_room(size_t wanted, uint64_t targets) {
  if (count_ == capacity_ || targets_.stretch_count() == most_stretches_ ||
      targets_.tag_count() + targets > std::numeric_limits<uint32_t>::max()) {
    flush();
  }
  return std::min(wanted, capacity_ - count_);
}

void PointerRunBuilder::add_keys(Target run, std::span<const Key> keys) {
  while (!keys.empty()) {
    const size_t count = make_room(keys.size(), 1);
    const uint32_t tag = targets_.add(run, 1);
    bounds_.include({keys[0], keys[count - 1]});
    visit_pair(key_size_, [&]<typename Pair>(Pair) {
      Pair* out = array_of<Pair>(pairs_).data() + count_;
      for (size_t i = 0; i < count; ++i) out[i] = {static_cast<decltype(Pair::key)>(keys[i]), tag};
    });
    count_ += count;
    keys = keys.subspan(count);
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
void PointerRunBuilder::write_run() {
  const Pair* sorted = array_of<Pair>(scratch_).data();
  sort_pairs(array_of<Pair>(pairs_).first(count_), array_of<Pair>(scratch_).data(), workers_,
             bounds_);

  Run run;
  run.kind = kind_;
  run.field = field_;
  run.block_rows = kPointerBlockRows;
  run.count = count_;
  run.offset = log_.size();
  entries_written_ += count_;
  if (holds_ids(kind_)) {
    const auto kept =
        static_cast<unsigned>(std::bit_width(entries_written_)) + kSpareFingerprintBits;
    run.key_shift = 32 - std::min(kept, 32U);
  }

  const unsigned tag_width = packing_width(targets_.tag_count() - 1);
  const unsigned shift = run.key_shift;
  BlockIndexBuilder index;
  std::array<Key, kPointerBlockRows> keys;
  std::array<uint64_t, kPointerBlockRows> tags;
  std::array<uint8_t, most_pointer_block_size(kPointerBlockRows)> encoded;
  for (size_t block = 0; block < run.block_count(); ++block, sorted += kPointerBlockRows) {
    const size_t count = run.rows_in(block);
    for (size_t i = 0; i < count; ++i) {
      keys[i] = sorted[i].key >> shift;
      tags[i] = sorted[i].tag;
    }
    const Bytes payload(encoded.data(),
                        encode_pointer_block({keys.data(), count}, {tags.data(), count}, tag_width,
                                             encoded.data()));
    log_.append_frame(payload);
    const KeyRange range{keys[0], keys[count - 1]};
    index.add(range, payload.size() + kChecksumSize);
    run.keys.include(range);
  }

  run.blocks_size = log_.size() - run.offset;
  log_.append_frame(targets_.encode());
  run.side_size = log_.size() - run.side().offset;
  bytes_written_ += log_.end_run(run, index.bytes()).size();
}

void PointerRunBuilder::flush() {
  if (count_ == 0) return;
  visit_pair(key_size_, [&]<typename Pair>(Pair) { write_run<Pair>(); });
  count_ = 0;
  bounds_ = KeyRange::none();
  targets_.clear();
}

}  // namespace riffle
