#include "query/step/log_walk.h"

namespace riffle {
namespace {

constexpr size_t kMostAtOnce = 256;
// From the page cache, fewer are opened sooner than threads start.
constexpr size_t kLeastWorthThreads = 64;

}  // namespace

void LogWalk::open_together(std::span<Opened> logs) const {
  if (logs.size() < (step_->is_cold() ? 2 : kLeastWorthThreads)) return;
  std::vector<Opened*> unread;
  for (Opened& opened : logs) {
    if (!step_->has_footer(opened.number)) unread.push_back(&opened);
  }
  const Dataset& dataset = step_->dataset();
  (step_->is_cold() ? dataset.openers() : dataset.workers()).for_each(unread.size(), [&](size_t i) {
    ignore_failure([&] { unread[i]->log = step_->open_log(unread[i]->number); });
  });
}

std::vector<LogWalk::Opened> LogWalk::next(bool loses_records) {
  const size_t most = step_->dataset().memory().footers;
  std::vector<Opened> portion;
  for (size_t memory = 0;
       !done() && (memory < most || portion.size() < StepReader::kLeastOpenLogs);) {
    // The first tells how large they are, and how slow to open.
    const size_t fitting = largest_ == 0 ? 0 : (most - std::min(most, memory)) / largest_;
    const size_t count =
        std::clamp<size_t>(fitting, 1, std::min(kMostAtOnce, logs_.size() - next_));
    for (size_t i = 0; i < count; ++i) portion.push_back({logs_[next_++], nullptr});
    const std::span<Opened> added = std::span(portion).last(count);
    open_together(added);
    for (Opened& opened : added) {
      const LogEntry& entry = step_->manifest().logs[opened.number];
      const uint64_t lost =
          loses_records ? entry.records_within(step_->execution().query().keys) : 0;
      const bool is_whole = step_->attempt({opened.number}, lost, [&] {
        if (!opened.log) opened.log = step_->open_log(opened.number);
      });
      if (!is_whole) {
        opened.log.reset();
        continue;
      }
      memory += opened.log->memory;
      largest_ = std::max(largest_, opened.log->memory);
    }
  }
  return portion;
}

bool for_each_runs(StepReader& step, std::vector<uint32_t> logs,
                   FunctionRef<bool(const Run&)> is_wanted,
                   FunctionRef<void(std::span<const RunRef>)> visit) {
  bool complete = true;
  for (LogWalk walk(step, std::move(logs)); !walk.done();) {
    std::vector<RunRef> runs;
    for (const LogWalk::Opened& opened : walk.next()) {
      complete = complete && opened.log;
      for (const Run& run : opened.runs()) {
        if (is_wanted(run)) runs.push_back(opened.ref(run));
      }
    }
    visit(runs);
  }
  return complete;
}

}  // namespace riffle
