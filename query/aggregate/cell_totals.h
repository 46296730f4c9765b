// How many of some records, or how much of their weight, lie in each cell of a column; see cells.h.
// For the key, indexes and the blocks that straddle a cut are all that is read, if those suffice.
#pragma once

#include "formats/schema/weight_sum.h"
#include "query/scan/column_values.h"

namespace riffle {

std::vector<uint64_t> count_cells(StepReader& step, const Selection& selection,
                                  const Column& column, std::span<const Key> cuts);

struct CellWeights {
  std::vector<WeightSum> sums;
  uint64_t records = 0;
};

CellWeights weigh_cells(StepReader& step, const Selection& selection, const Column& column,
                        const Column& weight, std::span<const Key> cuts);

// Whether weigh_cells reads only indexes for the key.
inline bool indexes_weigh(const StepReader& step, const Selection& selection,
                          const Column& weight) {
  return step.manifest().weight == weight.input && indexes_suffice(step, selection);
}

}  // namespace riffle
