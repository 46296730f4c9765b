// How many of some records, or how much of their weight, lie in each cell of a column; see cells.h.
// Where an index can answer, its block indexes and the blocks that straddle a cut are all that is
// read.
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

}  // namespace riffle
