// Finds the runs of records that a range of keys has to be read from.
#pragma once

#include "query/expression/row_filter.h"
#include "query/step/step_reader.h"

namespace riffle {

// Every source, owned and unrouted run that has a key in the range, in the order of their ids, and
// perhaps a few that were cheaper to include than to rule out. The keys of each overlap the range.
// Logs and runs are left out if their bounds show that the filter passes none of their records.
std::vector<RunRef> matching_runs(StepReader& step, KeyRange keys,
                                  const std::optional<RowFilter>& filter = {});

}  // namespace riffle
