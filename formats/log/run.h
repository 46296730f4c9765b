// A run: entries sorted by key, in blocks. In its log it is
//
//   blocks | side frames (zone maps or a target table, and sums) | block index
//
// and a footer page further on describes it. The blocks come in column groups, one group after
// another. Each group has some fields of all entries, and block b of every group the same entries.
#pragma once

#include <vector>

#include "formats/base/bytes.h"
#include "formats/schema/key_order.h"

namespace riffle {

// Readers pass over kinds that they do not know, which can only be further indexes.
enum class RunKind : uint8_t {
  source = 0,    // records, in their source's log; reached only through pointers
  owned = 1,     // records that travelled inline to this owner
  unrouted = 2,  // records, in their source's log; reached directly
  pointer = 3,   // keys, each with the source run that holds its record
  id = 4,        // fingerprints of the IDs that this log owns, each with a block of records
  local_id = 5,  // the same for blocks of this log, whoever owns the IDs
  index = 6,     // the values of a further field, each with the block that holds its record
};
// Part of the format: a manifest has totals for just these, so a new kind does not raise it.
constexpr size_t kKindsInManifest = 6;

constexpr bool is_known(RunKind kind) { return kind <= RunKind::index; }
constexpr bool holds_records(RunKind kind) { return kind <= RunKind::unrouted; }
constexpr bool holds_ids(RunKind kind) { return kind == RunKind::id || kind == RunKind::local_id; }

struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + size; }
};

constexpr size_t kMostBlockRows = 8192;

struct Run {
  RunKind kind = RunKind::source;
  uint32_t field = 0;        // the field that it is sorted by
  uint32_t key_shift = 0;    // ID runs: a key is a fingerprint shifted right by this
  uint32_t block_rows = 0;   // entries in each block but the last
  uint32_t first_block = 0;  // blocks of records before it in the log: they number a log's blocks
  uint64_t count = 0;
  KeyRange keys = KeyRange::none();
  uint64_t offset = 0;
  uint64_t blocks_size = 0;
  uint64_t side_size = 0;
  uint64_t index_size = 0;
  // Of records: 1, or one for each field. Of pointers or an index: 2 if they carry weights.
  uint32_t groups = 1;
  // Within the side frames: the zone maps or the target table, and the blocks' sums, if any.
  Extent table_in_side = {};
  Extent sums_in_side = {};
  Buffer bounds = {};  // of records, unless they were written in format 1; see run_bound

  size_t block_count() const { return divide_up(count, block_rows); }
  size_t rows_in(size_t block) const {
    return std::min<uint64_t>(block_rows, count - uint64_t{block} * block_rows);
  }
  Extent blocks() const { return {offset, blocks_size}; }
  Extent side() const { return {blocks().end(), side_size}; }
  Extent table() const { return {side().offset + table_in_side.offset, table_in_side.size}; }
  Extent sums() const { return {side().offset + sums_in_side.offset, sums_in_side.size}; }
  Extent index() const { return {side().end(), index_size}; }
  // The group that holds a field of a record.
  size_t group_of(size_t number) const { return groups == 1 ? 0 : number; }
  uint64_t size() const { return blocks_size + side_size + index_size; }
};

// A log's footer is a chain of pages, so that the writer need not remember every run. A page
// describes the runs between the previous page and itself, which leaves no byte unaccounted for.
struct FooterPage {
  Extent previous;  // of size 0 in the first page
  std::vector<Run> runs;

  Buffer encode() const;
  // `offset` is where the page's frame starts.
  static FooterPage decode(Bytes payload, uint64_t offset);
};

}  // namespace riffle
