// Checks that the ID index has an entry for every distinct ID of every block, and no other.
//
// The index is sorted by fingerprint and the records by key, so the two meet through a digest for
// each block: an order-independent hash of the entries that point to it. That needs the entries to
// have one key_shift. Where they do not, which is rare, the entries themselves are compared. Both
// are held for a window of blocks at a time, and the index is read again for the next.
#pragma once

#include <tuple>

#include "libindex/id_hash.h"
#include "query/maintenance/step_audit.h"

namespace riffle {

class IdAudit {
 public:
  // Checks the ID runs in themselves. `memory` bounds the windows.
  IdAudit(StepAudit& audit, size_t memory);

  // Whether the index is right about a block, which is true too if the index is known to be
  // damaged. Blocks come in ascending order. Reorders `ids`.
  bool agrees(Target block, std::span<uint64_t> ids);

 private:
  // How an entry stands for an ID.
  struct Style {
    uint8_t shift = 0;
    bool local = false;

    bool operator==(const Style&) const = default;
  };
  struct Entry {
    uint32_t block;  // in the window
    uint32_t owner;  // 0 in a local run
    uint32_t key;
    Style style;

    bool operator<(const Entry& other) const {
      return std::tie(block, key, owner, style.shift, style.local) <
             std::tie(other.block, other.key, other.owner, other.style.shift, other.style.local);
    }
    uint64_t hash() const;
  };
  struct Digest {
    uint64_t sum = 0;
    uint32_t count = 0;
    Style style;
    bool mixed = false;
  };

  Entry entry_for(uint64_t id, uint32_t block, Style style) const;
  void for_each_entry(FunctionRef<void(const Entry&)> visit);
  void load_digests(uint64_t first);
  void load_mixed(uint32_t first);
  bool entries_agree(uint32_t block, std::span<const uint64_t> ids) const;

  StepAudit& audit_;
  size_t memory_;
  bool sound_ = true;
  std::vector<uint64_t> blocks_before_;  // for each log, and then in all
  uint64_t first_ = 0;                   // the window's first block, counted over all logs
  std::vector<Digest> digests_;
  std::vector<Entry> mixed_;  // sorted: the entries of some mixed blocks, up to mixed_end_
  uint32_t mixed_end_ = 0;
};

}  // namespace riffle
