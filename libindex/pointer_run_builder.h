// Collects pointers as they arrive, and writes them as a sorted run whenever its memory is full.
// The same builder serves pointer runs (key to source run), further indexes (value to block) and ID
// runs (fingerprint to block).
#pragma once

#include "formats/block/pointer_block.h"
#include "formats/log/block_index.h"
#include "formats/log/block_sums.h"
#include "formats/log/log_writer.h"
#include "formats/schema/schema.h"
#include "libindex/pair_sort.h"
#include "libindex/weight_encoder.h"

namespace riffle {

class PointerRunBuilder {
 public:
  // What the builder allocates itself for each entry of its capacity, at most.
  static constexpr size_t kHeapPerEntry = 2;

  // `pairs` holds the waiting entries: pair_size(key size) bytes each, 8 in an ID run. `scratch` is
  // at least as large, and is used only during calls. All arguments outlive the builder. `field`
  // is that of a further index.
  PointerRunBuilder(const KeyedSchema& schema, RunKind kind, MutableBytes pairs,
                    MutableBytes scratch, LogWriter& log, const Workers& workers, size_t field = 0);

  static size_t memory_per_weight(const Field& weight) { return sizeof(uint32_t) + weight.size(); }
  // Makes every pointer carry a weight. `memory` has that much for each entry, and outlives this.
  void carry(const Field& weight, MutableBytes memory);

  // Adds keys, and their weights if those are carried. The records of a pointer run's keys are in
  // the source run `first`. Those ascend. An index's have theirs in blocks, which are counted from
  // `first`.
  void add_keys(Target first, std::span<const Key> keys, const uint8_t* weights = nullptr,
                std::span<const uint64_t> blocks = {});
  // Adds IDs in blocks of one log: each has a fingerprint for a key and a block's number for a
  // tag. The numbers do not descend.
  void add_ids(uint32_t log, std::span<const NarrowPair> ids);

  // Writes what is waiting, if anything.
  void flush();

  const RunTotals& totals() const { return totals_; }
  uint64_t bytes_written() const { return bytes_written_; }

 private:
  // Returns how many of `wanted` entries fit, at least one, with `targets` more targets.
  size_t make_room(size_t wanted, uint64_t targets);
  template <typename Pair>
  void write_run();
  template <typename Pair>
  BlockSums write_weights(const Run& run, const Pair* sorted, BlockIndexBuilder& index);

  RunKind kind_;
  uint32_t field_;
  size_t key_size_;
  MutableBytes pairs_;
  MutableBytes scratch_;
  LogWriter& log_;
  const Workers& workers_;
  size_t capacity_;
  size_t most_stretches_;
  size_t count_ = 0;
  KeyRange bounds_ = KeyRange::none();
  TargetTable targets_;
  // With weights, a pair's tag is the entry's place in these two arrays.
  std::optional<WeightEncoder> weight_encoder_;
  uint32_t* tags_ = nullptr;
  uint8_t* weights_ = nullptr;
  RunTotals totals_;
  uint64_t bytes_written_ = 0;
};

}  // namespace riffle
