// Writes records to a log as a run: gathers each block and, while it is in the fastest cache, finds
// its zones, compresses it where that pays, checksums it and hands it to the log.
#pragma once

#include <vector>

#include "formats/log/log_writer.h"
#include "libindex/workers.h"
#include "libindex/zone_scanner.h"

namespace riffle {

enum class Compression { automatic, none, snappy };

class RecordRunBuilder {
 public:
  // All three references outlive the builder.
  RecordRunBuilder(const KeyedSchema& schema, Compression compression, LogWriter& log,
                   const Workers& workers);

  // Writes rows order[0], order[1], ..., at least one, which are in key order. Unless `ids` is null
  // it gets each record's ID, as id_at gives it, in that order. A run's index and zone maps are
  // held in memory until it ends: about a fiftieth of its size.
  Run write(RunKind kind, const uint8_t* rows, std::span<const uint32_t> order, uint64_t* ids);

 private:
  struct Block {
    bool try_compression = false;
    bool compressed = false;
    KeyRange keys;
    Bytes payload;
    uint64_t hash = 0;
  };

  void encode(const uint8_t* rows, std::span<const uint32_t> order, size_t count, uint64_t* ids,
              uint8_t* out, Block& block, Zone* zones) const;
  bool next_tries_compression();
  void learn_from(const Block& block);

  const KeyedSchema& schema_;
  Compression compression_;
  LogWriter& log_;
  const Workers& workers_;
  ZoneScanner scanner_;
  size_t block_rows_;
  size_t slot_size_;
  // The blocks that are encoded at once, their bytes and their zones.
  std::vector<Block> blocks_;
  Buffer slots_;
  std::vector<Zone> zones_;
  // Automatic compression probes ever more rarely while it does not pay.
  size_t probe_interval_ = 0;
  size_t until_probe_ = 0;
};

}  // namespace riffle
