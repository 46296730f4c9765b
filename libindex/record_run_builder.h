// Writes records to a log as a run: gathers each block and, while it is in the cache, rounds it,
// finds its zones, packs it, checksums it and hands it to the log.
#pragma once

#include <vector>

#include "formats/log/block_index.h"
#include "formats/log/block_sums.h"
#include "formats/log/log_writer.h"
#include "libindex/record_storage.h"
#include "libindex/workers.h"
#include "libindex/zone_scanner.h"

namespace riffle {

class RecordRunBuilder {
 public:
  // What else a caller wants of the records as they are stored, in their order. Any may be left
  // out.
  struct Extracts {
    uint64_t* ids = nullptr;  // as extract_ids gives them
    uint8_t* weights = nullptr;
    std::span<uint8_t* const> indexed = {};  // an array for each of RecordStorage::indexes
  };

  // What the constructor allocates.
  static size_t fixed_memory(const Schema& schema, const RecordStorage& storage, size_t threads);
  // Column groups after the first wait in `held` until their run ends. It takes this much for each
  // record of the largest run, and the headers of one more block.
  static size_t held_per_record(const Schema& schema, Layout layout);
  static size_t headers_size(const Schema& schema);

  // All arguments outlive the builder.
  RecordRunBuilder(const KeyedSchema& schema, const RecordStorage& storage, MutableBytes held,
                   LogWriter& log, const Workers& workers);

  // Writes rows order[0], order[1], ..., at least one, which are in key order. The layout is the
  // storage's, or rows. A run's index and zone maps are held in memory until it ends: about a
  // fiftieth of its size.
  Run write(RunKind kind, Layout layout, const uint8_t* rows, std::span<const uint32_t> order,
            Extracts extracts);

  // Of all runs so far, for each field: the bytes of its blocks, and its bounds if it has any.
  std::vector<uint64_t> field_bytes() const;
  const std::vector<Zone>& bounds() const { return bounds_; }

 private:
  // One of the blocks that are encoded at once.
  struct Block {
    RecordEncoder encoder;
    std::vector<Zone> zones;
    std::vector<uint64_t> hashes;  // for each group
    bool try_snappy = false;
    KeyRange keys = {};
    WeightSum sum = {};
  };
  // What is known of a run while its blocks are written.
  struct Draft {
    Run run;
    bool has_sums = false;
    BlockIndexBuilder index;
    std::vector<ZoneMap> maps;
    std::vector<Zone> bounds;  // for each map
    BlockSums sums;
    std::vector<size_t> held_at;  // for each block: where its next group lies in held_
    size_t held_size = 0;
  };

  void encode(const Draft& draft, size_t number, const uint8_t* rows,
              std::span<const uint32_t> order, Extracts extracts, Block& block) const;
  void add_block(size_t number, Block& block, Draft& draft);
  void write_held_groups(Draft& draft);
  void write_zone_maps(Draft& draft);
  bool next_tries_snappy();
  void learn_from(const Block& block);

  const KeyedSchema& schema_;
  const RecordStorage& storage_;
  MutableBytes held_;
  LogWriter& log_;
  const Workers& workers_;
  ZoneScanner scanner_;
  std::vector<FieldHint> hints_;
  std::vector<Block> blocks_;
  std::vector<Zone> bounds_;
  // Automatic compression tries Snappy ever more rarely while it does not pay.
  size_t probe_interval_ = 0;
  size_t until_probe_ = 0;
};

}  // namespace riffle
