// Reads the records of a selection as they lie in their runs.
#pragma once

#include "query/scan/scan_planner.h"

namespace riffle {

// The matching records of one block, at least one, in key order. They are valid during the call.
struct BlockMatches {
  Tile& tile;
  Target block;
  KeyRange keys;    // of the whole block
  size_t piece;     // in its plan; one thread visits all its blocks, in order
  size_t slot;      // the blocks before it in its plan
  size_t position;  // their rows, matching or not
  size_t thread;    // below ReaderMemory::threads; calls with the same thread never overlap
};

// This and scan_records call `visit` from several threads, in no particular order.
void read_plan(const ScanPlanner& planner, const ReadPlan& plan,
               FunctionRef<void(const BlockMatches&)> visit);
// Plans the reading of all of a selection, in the way that costs the least.
ScanPlanner plan_scan(StepReader& step, const Selection& selection, FieldList fields);
// `fields` are those that `visit` takes from most tiles; any other costs a read when it is taken.
void scan_records(StepReader& step, const Selection& selection, FieldList fields,
                  FunctionRef<void(const BlockMatches&)> visit);

}  // namespace riffle
