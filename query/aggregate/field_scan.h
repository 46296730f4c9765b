// One field of the records that match, for aggregates.
#pragma once

#include "query/scan/scan.h"

namespace riffle {

// Whether the indexes can answer for these records. Where damage is skipped they cannot, as they
// also count what has been lost.
inline bool indexes_suffice(const StepReader& step, const Selection& selection) {
  return selection.is_key_range() && !step.execution().query().skip_damaged;
}

// As scan_records, and gives each record's value of a numeric field as a Key.
void scan_field(StepReader& step, const Selection& selection, const Field& field,
                FunctionRef<void(const BlockMatches&, std::span<const Key>)> visit);

// How many of the records have their value of `field` in each cell; see cells.h. For the key it
// reads only indexes and the blocks that straddle a cut, if those suffice.
std::vector<uint64_t> count_cells(StepReader& step, const Selection& selection, size_t field,
                                  std::span<const Key> cuts);

// The least and greatest of the records' values of `field` that lie within `eligible`.
KeyRange field_extremes(StepReader& step, const Selection& selection, size_t field,
                        KeyRange eligible);

}  // namespace riffle
