#include "query/step/log_walk.h"

namespace riffle {
namespace {

constexpr size_t kMostAtOnce = 256;
// Its files are open already, for all but its first step.
constexpr size_t kLeastOfBundle = 32;

}  // namespace

// The other threads only wait for bytes. What they allocated would stay in heaps of their own, each
// of which would keep its greatest size.
void LogWalk::fetch_footers(std::span<Opened> logs) const {
  if (logs.size() < (step_->entry().id.is_bundled ? kLeastOfBundle : 2)) return;
  std::vector<PooledLog*> unread;
  for (Opened& opened : logs) {
    const uint64_t size = step_->manifest().logs[opened.number].footer_size;
    if (size > kReadSize || step_->has_footer(opened.number)) continue;
    opened.log = step_->unread_log(opened.number);
    opened.log->reserve(size);
    unread.push_back(opened.log.get());
  }
  step_->dataset().openers().for_each(
      unread.size(), [&](size_t i) { unread[i]->hold(unread[i]->reader.entry().footer()); });
}

std::vector<LogWalk::Opened> LogWalk::next(bool loses_records) {
  const size_t most = step_->dataset().memory().footers;
  // A log's descriptor should last until its footer is decoded.
  const size_t at_once = std::min(kMostAtOnce, divide_up(step_->dataset().files().most_open(), 2));
  std::vector<Opened> portion;
  for (size_t memory = 0;
       !done() && (memory < most || portion.size() < StepReader::kLeastOpenLogs);) {
    // The first tells how large they are, and how slow to open.
    const size_t fitting = largest_ == 0 ? 0 : (most - std::min(most, memory)) / largest_;
    const size_t count = std::clamp<size_t>(fitting, 1, std::min(at_once, logs_.size() - next_));
    for (size_t i = 0; i < count; ++i) portion.push_back({logs_[next_++], nullptr});
    const std::span<Opened> added = std::span(portion).last(count);
    bool are_fetched = false;
    for (Opened& opened : added) {
      // Any one of them may show that opening is slow.
      if (step_->is_cold() && !std::exchange(are_fetched, true))
        fetch_footers(added.subspan(&opened - added.data()));
      const LogEntry& entry = step_->manifest().logs[opened.number];
      const uint64_t lost =
          loses_records ? entry.records_within(step_->execution().query().keys) : 0;
      const bool is_whole = step_->attempt({opened.number}, lost, [&] {
        opened.log = step_->open_log(opened.number, std::move(opened.log));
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
