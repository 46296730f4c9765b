// Checks that each further index has an entry for every record, with its value, block and weight,
// and no other. The two sides meet through an order-independent hash for each log of records.
#pragma once

#include "formats/base/checksum.h"
#include "libindex/tile.h"
#include "query/maintenance/step_audit.h"

namespace riffle {

// Keys, each with some bits that go with it, as a multiset.
struct KeyDigest {
  uint64_t sum = 0;
  uint64_t count = 0;

  void add(Key key, uint64_t bits) {
    sum += mix_bits(key ^ mix_bits(bits));
    ++count;
  }
  bool operator==(const KeyDigest&) const = default;
};

// 0 if there are no weights.
inline uint64_t weight_bits(StridedValues weights, size_t row) {
  uint64_t bits = 0;
  if (weights.size > 0) std::memcpy(&bits, weights[row], weights.size);
  return bits;
}

// As StepAudit::check_entries, for a run that carries the step's weight. It checks their sums.
bool check_weighted_entries(StepAudit& audit, const LogReader& reader, const Run& run,
                            FunctionRef<void(Key key, Target target, uint64_t weight)> check);

class IndexAudit {
 public:
  // Checks the indexes' runs in themselves.
  explicit IndexAudit(StepAudit& audit);

  void add_block(Target block, Tile& tile, StridedValues weights);
  // Once every block of the logs whose footers can be read has been added.
  void compare();

 private:
  struct Digests {
    KeyDigest entries;
    KeyDigest records;
  };

  StepAudit& audit_;
  bool sound_ = true;
  std::vector<std::vector<Digests>> digests_;  // for each index and log
  std::vector<Key> keys_;
};

}  // namespace riffle
