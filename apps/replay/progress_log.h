// What riffle-replay tells the user: a progress bar or a line for each step, and the totals.
#pragma once

#include <chrono>
#include <cstdint>

#include "apps/handles/handles.h"
#include "apps/terminal/progress_bar.h"
#include "formats/import/common/input.h"

namespace riffle::replay {

class ProgressLog {
 public:
  using Clock = std::chrono::steady_clock;

  // Only an enabled log prints.
  ProgressLog(const importing::Contents& contents, uint64_t ranks, bool enabled);

  bool enabled() const { return enabled_; }

  void begin_step(const importing::Step& step);
  void add_records(uint64_t count);  // this rank's; the others are assumed to keep pace
  void add_writer_time(Clock::duration time) { writer_time_ += time; }
  void end_step(const api::Values& info);
  void finish(const std::string& dataset);

 private:
  const importing::Contents& contents_;
  uint64_t ranks_;
  bool enabled_;
  terminal::ProgressBar bar_;
  Clock::time_point start_ = Clock::now();
  Clock::duration writer_time_{};

  uint64_t expected_records_ = 0;
  uint64_t step_records_ = 0, step_progress_ = 0;
  uint64_t steps_ = 0, records_ = 0, unrouted_records_ = 0;
  uint64_t shuffled_bytes_ = 0, stored_bytes_ = 0;
  double worst_balance_ = 1;
  uint64_t unstaged_steps_ = 0;
  std::string stage_trouble_;
};

}  // namespace riffle::replay
