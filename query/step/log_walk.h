// Goes through some of a step's logs, as many at a time as their footers' share of the memory
// holds. Where opening is slow, as on a parallel file system, many are opened at once.
#pragma once

#include "query/step/step_reader.h"

namespace riffle {

class LogWalk {
 public:
  struct Opened {
    uint32_t number;
    std::shared_ptr<PooledLog> log;  // null if it is damaged, and damage is skipped

    std::span<const Run> runs() const {
      return log ? std::span(*log->runs) : std::span<const Run>();
    }
    RunRef ref(const Run& run) const {
      return {{number, static_cast<uint32_t>(&run - log->runs->data())}, &run, log};
    }
  };

  // The logs ascend. `step` outlives it.
  LogWalk(StepReader& step, std::vector<uint32_t> logs) : step_(&step), logs_(std::move(logs)) {}

  bool done() const { return next_ == logs_.size(); }
  // With `loses_records`, a damaged log is noted with the records that it may have had.
  std::vector<Opened> next(bool loses_records = false);

 private:
  // Failures are left to whoever opens a log.
  void fetch_footers(std::span<Opened> logs) const;

  StepReader* step_;
  std::vector<uint32_t> logs_;
  size_t next_ = 0;
  size_t largest_ = 0;  // the memory of any log so far
};

// Those of a step's logs that pass a test.
template <typename Test>
std::vector<uint32_t> logs_where(const Manifest& manifest, Test test) {
  std::vector<uint32_t> logs;
  for (uint32_t log = 0; log < manifest.logs.size(); ++log) {
    if (test(log)) logs.push_back(log);
  }
  return logs;
}

// Visits the wanted runs of some logs, many at a time and in the order of their ids. Returns false
// if it skipped a damaged log, which counts as losing no record.
bool for_each_runs(StepReader& step, std::vector<uint32_t> logs,
                   FunctionRef<bool(const Run&)> is_wanted,
                   FunctionRef<void(std::span<const RunRef>)> visit);

}  // namespace riffle
