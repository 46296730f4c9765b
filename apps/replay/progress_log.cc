#include "apps/replay/progress_log.h"

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "apps/replay/launcher_terminal.h"
#include "apps/terminal/quantities.h"

namespace riffle::replay {
namespace {

using terminal::counted;
using terminal::format_bytes;
using terminal::format_fixed;

void print_line(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

// The fullest owner's load over the mean.
double balance_of(const std::vector<uint64_t>& loads) {
  const uint64_t total = std::accumulate(loads.begin(), loads.end(), uint64_t{0});
  if (total == 0) return 1;
  return static_cast<double>(std::ranges::max(loads)) * static_cast<double>(loads.size()) /
         static_cast<double>(total);
}

std::string timed(uint64_t bytes, ProgressLog::Clock::duration time) {
  const double seconds = std::chrono::duration<double>(time).count();
  return concat(terminal::format_rate(bytes, seconds), " (", terminal::format_seconds(seconds),
                ")");
}

}  // namespace

ProgressLog::ProgressLog(const importing::Contents& contents, uint64_t ranks, bool enabled)
    : contents_(contents),
      ranks_(ranks),
      enabled_(enabled),
      bar_("replay", enabled, enabled ? screen_columns() : 0) {
  for (const importing::Step& step : contents.steps) expected_records_ += step.records;
}

void ProgressLog::begin_step(const importing::Step& step) {
  step_records_ = step.records;
  step_progress_ = 0;
  bar_.set_label(concat("step ", step.number));
  add_records(0);
}

void ProgressLog::add_records(uint64_t count) {
  step_progress_ = std::min(step_records_, step_progress_ + count * ranks_);
  bar_.update(records_ + step_progress_, expected_records_);
}

void ProgressLog::end_step(const api::Values& info) {
  const uint64_t records = info.u64("records"), shuffled = info.u64("shuffled_bytes");
  const double balance = balance_of(info.numbers<uint64_t>("owner_records"));
  ++steps_;
  records_ += records;
  shuffled_bytes_ += shuffled;
  stored_bytes_ += info.u64("stored_bytes");
  unrouted_records_ += info.u64("unrouted_records");
  if (info.has("stage") && info.text("stage") != "used") {
    ++unstaged_steps_;
    stage_trouble_ = info.text("stage");
  }
  worst_balance_ = std::max(worst_balance_, balance);

  // mpirun forwards the two streams in any order, so these lines would run into the bar.
  if (bar_.is_shown()) return;
  print_line(concat("step ", info.i64("step"), ": ", counted(records, "record"), ", balance ",
                    format_fixed(balance, 3), ", ", format_bytes(shuffled), " shuffled"));
}

void ProgressLog::finish(const std::string& dataset) {
  if (!enabled_) return;
  bar_.clear();
  const uint64_t bytes = records_ * contents_.schema.record_size;
  const auto sized = [&](uint64_t total) {
    if (records_ == 0) return format_bytes(total);
    const double each = static_cast<double>(total) / static_cast<double>(records_);
    return concat(format_bytes(total), " (", format_fixed(each, 2), " bytes a record)");
  };
  print_line(concat("wrote ", dataset, ": ", counted(steps_, "step"), ", ",
                    counted(records_, "record"), " of ", contents_.schema.record_size, " bytes, ",
                    counted(ranks_, "rank")));
  print_line(concat("  throughput  ", timed(bytes, writer_time_), " in the writer, ",
                    timed(bytes, Clock::now() - start_), " with the input"));
  print_line(concat("  balance     ", format_fixed(worst_balance_, 3),
                    " (fullest owner / mean, in the worst step)"));
  print_line("  shuffled    " + sized(shuffled_bytes_));
  print_line("  stored      " + sized(stored_bytes_));
  if (unstaged_steps_ > 0) {
    print_line(concat("  stage       ", stage_trouble_, ", so ", counted(unstaged_steps_, "step"),
                      " went straight to the dataset, in whole or in part"));
  }
  if (unrouted_records_ > 0) {
    print_line(concat("  unrouted    ", counted(unrouted_records_, "record"),
                      ", which slows queries; raise --stall"));
  }
}

}  // namespace riffle::replay
