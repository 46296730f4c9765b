// What riffle-compact shows as it works: a bar, and a line for each step.
#pragma once

#include <chrono>

#include "apps/compact/compaction.h"
#include "apps/terminal/progress_bar.h"

namespace riffle::compact {

// It covers one step, from its construction on.
class StepLog {
 public:
  // Only one rank enables it.
  StepLog(const CatalogEntry& entry, bool enabled);

  Progress progress() { return {terminal::ProgressBar::callback, &bar_}; }
  void finish(const StepCost& cost);

 private:
  using Clock = std::chrono::steady_clock;

  CatalogEntry entry_;
  bool enabled_;
  terminal::ProgressBar bar_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace riffle::compact
