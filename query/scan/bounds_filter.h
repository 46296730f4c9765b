// Rules out whole logs and runs by the bounds of their fields.
#pragma once

#include "query/expression/row_filter.h"
#include "query/step/step_reader.h"

namespace riffle {

class BoundsFilter {
 public:
  // Judges the logs that have records with these keys. Without a filter, it rules out nothing.
  // `step` outlives it.
  BoundsFilter(StepReader& step, KeyRange keys, std::optional<RowFilter> filter);

  bool rules_out(uint32_t log) const { return log < ruled_out_.size() && ruled_out_[log]; }
  // How many of those logs are left, if any was ruled out.
  std::optional<size_t> logs_left() const { return logs_left_; }
  // Removes the runs that it rules out, and counts all that was skipped.
  void remove_runs(std::vector<RunRef>& runs);

 private:
  void judge_logs(KeyRange keys);

  StepReader* step_;
  std::optional<RowFilter> filter_;
  std::vector<bool> ruled_out_;
  std::optional<size_t> logs_left_;
  uint64_t blocks_ = 0;  // that were ruled out
};

}  // namespace riffle
