// One field of the records that match, for aggregates.
#pragma once

#include "query/scan/scan.h"

namespace riffle {

// Whether the indexes can answer for these records. Where damage is skipped they cannot, as they
// also count what has been lost.
inline bool indexes_suffice(const StepReader& step, const Selection& selection) {
  return selection.is_key_range() && !step.execution().query().skip_damaged;
}

// Turns a numeric field of tiles into keys, with memory for each thread.
class TileKeys {
 public:
  TileKeys(const StepReader& step, size_t field)
      : field_(field),
        type_(step.schema().fields()[field].type),
        per_thread_(step.dataset().memory().threads) {}

  // They are valid until the thread's next call.
  std::span<const Key> of(const BlockMatches& block);

 private:
  size_t field_;
  riffle_type type_;
  std::vector<std::vector<Key>> per_thread_;
};

// As scan_records, and gives each record's value of a numeric field as a Key.
void scan_field(StepReader& step, const Selection& selection, size_t field,
                FunctionRef<void(const BlockMatches&, std::span<const Key>)> visit);

// The least and greatest of the records' values of `field` that lie within `eligible`.
KeyRange field_extremes(StepReader& step, const Selection& selection, size_t field,
                        KeyRange eligible);

}  // namespace riffle
