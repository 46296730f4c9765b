// Reads the records of a selection as they lie in their runs.
#pragma once

#include "query/scan/scan_planner.h"

namespace riffle {

// The matching records of one block, at least one, in key order. They are valid during the call.
struct BlockMatches {
  Bytes records;
  size_t slot;    // the block's position in its plan
  size_t thread;  // below ReaderMemory::threads; calls with the same thread never overlap
};

// Both call `visit` from several threads, in no particular order.
void read_plan(StepReader& step, const Selection& selection, const ReadPlan& plan,
               FunctionRef<void(const BlockMatches&)> visit);
void scan_records(StepReader& step, const Selection& selection,
                  FunctionRef<void(const BlockMatches&)> visit);

}  // namespace riffle
