// The lane of records under placement `sorted`. Its table is fixed, and an owner writes nothing
// until it has all its records, so its runs follow one another in key order.
#pragma once

#include "shuffle/step/inline_lane.h"
#include "shuffle/step/owner_sorter.h"

namespace riffle {

class SortedLane final : public InlineLane {
 public:
  SortedLane(const StepContext& context, RecordSink& sink, Layout layout, OwnerSorter& sorter);

  void deliver(const ParcelHeader& header, Bytes payload) override;

  // The records of each run but the last.
  size_t run_rows() const { return run_rows_; }
  // After the last round of records. Returns whether another run may follow.
  bool write_run();

 private:
  OwnerSorter& sorter_;
  size_t run_rows_;
};

}  // namespace riffle
