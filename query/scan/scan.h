// Reads the records of a selection as they lie in their runs.
#pragma once

#include "query/scan/scan_planner.h"

namespace riffle {

// The matching records of one block, at least one, in key order. They are valid during the call.
struct BlockMatches {
  Bytes records;
  size_t slot;  // the block's position in its plan
  size_t lane;  // below MemoryPlan::lanes; calls with the same lane never overlap
};

// Both call `visit` from several threads, in no particular order.
void read_plan(StepReader& step, const Selection& selection, const ReadPlan& plan,
               FunctionRef<void(const BlockMatches&)> visit);
void scan_records(StepReader& step, const Selection& selection,
                  FunctionRef<void(const BlockMatches&)> visit);

// From the indexes if it can, and otherwise by a scan.
uint64_t count_records(StepReader& step, const Selection& selection);

// Over all steps of the query, and at most its limit.
uint64_t count_query(Execution& execution);

}  // namespace riffle
