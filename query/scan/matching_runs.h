// Finds the runs of records that a selection has to be read from, in bounded memory.
#pragma once

#include "query/scan/bounds_filter.h"
#include "query/scan/selection.h"
#include "query/step/log_walk.h"
#include "query/step/target_set.h"

namespace riffle {

// Gives every source, owned and unrouted run that has a match, in the order of their ids, and
// perhaps some that were cheaper to include than to rule out. The keys of each overlap the
// selection's. Logs and runs are left out if their bounds show that the filter passes none of their
// records.
//
// An index that names more targets than fit in memory is read again for each span of them.
class MatchingRuns {
 public:
  // `index` is a further one to follow, and a range that holds the value of every match. `step`
  // outlives it.
  MatchingRuns(StepReader& step, const Selection& selection, std::optional<FieldRange> index = {});

  bool done() const { return walk_.done() && span_.end == TargetSpan::kEnd; }
  // Those of some more logs; perhaps none.
  std::vector<RunRef> next();
  // The blocks to read of one of those runs, if an index has named them. A run comes again if the
  // span ends within it.
  std::optional<std::span<const Target>> blocks_of(const RunRef& run) const;

 private:
  void begin_span(Target first);
  std::span<const Target> targets_in(TargetSpan span) const;
  bool is_wanted(uint32_t log) const;
  bool targets_exist(const LogWalk::Opened& opened) const;
  void add_runs(const LogWalk::Opened& opened, std::vector<RunRef>& runs);

  StepReader* step_;
  KeyRange keys_;
  std::optional<StoredSpan> stored_;
  BoundsFilter bounds_;
  std::optional<FieldRange> followed_;  // the index or the pointers
  bool names_blocks_;

  TargetSpan span_;
  std::shared_ptr<const std::vector<Target>> targets_;  // in the span; null if all are wanted
  LogWalk walk_;
  std::set<uint32_t> unguided_;  // logs whose targets proved damaged, and that are read whole
};

}  // namespace riffle
