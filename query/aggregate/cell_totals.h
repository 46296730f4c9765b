// How many of some records, or how much of their weight, lie in each cell of a field; see cells.h.
// For the key, indexes and the blocks that straddle a cut are all that is read, if those suffice.
#pragma once

#include "formats/schema/weight_sum.h"
#include "query/aggregate/field_scan.h"

namespace riffle {

std::vector<uint64_t> count_cells(StepReader& step, const Selection& selection, size_t field,
                                  std::span<const Key> cuts);

struct CellWeights {
  std::vector<WeightSum> sums;
  uint64_t records = 0;
};

CellWeights weigh_cells(StepReader& step, const Selection& selection, size_t field, size_t weight,
                        std::span<const Key> cuts);

// Whether weigh_cells reads only indexes for the key.
inline bool indexes_weigh(const StepReader& step, const Selection& selection, size_t weight) {
  return step.manifest().weight == weight && indexes_suffice(step, selection);
}

}  // namespace riffle
