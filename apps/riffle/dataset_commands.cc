// The commands that take a dataset as a whole: verify, drop, drain, compact and report.
#include <algorithm>
#include <chrono>

#include "apps/riffle/commands.h"
#include "apps/riffle/console.h"
#include "apps/riffle/lists/field_list.h"
#include "apps/riffle/question.h"
#include "apps/riffle/report/report.h"
#include "apps/terminal/progress_bar.h"
#include "apps/terminal/quantities.h"
#include "formats/base/words.h"

namespace riffle::cli {
namespace {

using terminal::counted;
using terminal::format_bytes;
using terminal::ProgressBar;

std::string lines_in(const api::Values& report, const char* name) {
  const std::string lines = report.has(name) ? report.text(name) : "";
  return lines.empty() ? "" : concat(trim(lines), '\n');
}

void rebuild_catalog(const std::string& path) {
  const api::Values report = api::values_of(riffle_rebuild_catalog, path.c_str());
  tell(lines_in(report, "problems"));
  tell(concat("rebuilt the catalog, with ", counted(report.value("steps").count, "step")));
}

// Whether it is empty, or a range with neither end.
bool names_no_step(std::string_view item) {
  if (std::ranges::count(item, ':') > 1) item = item.substr(0, item.rfind(':'));
  return item.find_first_not_of(": \t") == std::string_view::npos;
}

// With gaps, "A to B" would claim the steps between.
std::string describe_steps(std::span<const int64_t> steps, bool has_gaps) {
  constexpr size_t kMostListed = 10;
  if (steps.size() == 1) return concat("step ", steps[0]);
  std::string count = counted(steps.size(), "step");
  if (steps.empty()) return count;
  if (!has_gaps) return concat(count, ", ", steps.front(), " to ", steps.back(), ',');
  if (steps.size() > kMostListed) {
    return concat(count, ", the first ", steps.front(), " and the last ", steps.back(), ',');
  }
  std::vector<std::string> numbers;
  for (const int64_t step : steps) numbers.push_back(concat(step));
  return concat(count, ", ", listed(numbers), ',');
}

}  // namespace

void run_verify(const VerifyArguments& arguments) {
  if (arguments.rebuild_catalog) rebuild_catalog(arguments.dataset);

  ProgressBar progress("Verifying");
  riffle_values* values = nullptr;
  const riffle_status status = riffle_verify(arguments.dataset.c_str(), arguments.steps.c_str(),
                                             ProgressBar::callback, &progress, &values);
  const api::Values report(values);
  progress.clear();
  if (values != nullptr) print(lines_in(report, "notes"));
  if (status == RIFFLE_DAMAGED && values != nullptr) {
    const std::string problems = counted(report.u64("problem_count"), "problem");
    print_and_fail(lines_in(report, "problems"),
                   Error(status, concat(arguments.dataset, " is damaged: ", problems)));
  }
  api::check(status);
  print(concat(arguments.dataset, " is intact: ", counted(report.u64("steps"), "step"), ", ",
               counted(report.u64("records"), "record"), ", ", format_bytes(report.u64("bytes")),
               '\n'));
}

void run_drop(const DropArguments& arguments) {
  // An unset shell variable must not come to mean every step.
  const std::vector<std::string> items = lists::split_at_commas(arguments.steps);
  if (std::ranges::any_of(items, names_no_step)) {
    throw terminal::UsageError(concat(items.size() > 1 ? "an item of " : "",
                                      "--step names no step; to drop every step, say --step all"));
  }
  const api::Values report =
      api::values_of(riffle_drop, arguments.dataset.c_str(), arguments.steps.c_str());
  const std::vector<int64_t> steps = report.numbers<int64_t>("steps");
  const bool has_gaps = items.size() > 1 || std::ranges::count(items[0], ':') > 1;
  const std::string dropped = describe_steps(steps, has_gaps);
  print(concat("dropped ", dropped, " and freed ", format_bytes(report.u64("bytes")), '\n'));
}

void run_drain(const DrainArguments& arguments) {
  riffle_values* values = nullptr;
  const riffle_status status = riffle_drain(arguments.stage.c_str(), &values);
  if (values == nullptr) return api::check(status);
  const api::Values report(values);
  print(lines_in(report, "notes"));
  if (status != RIFFLE_OK) {
    print_and_fail(lines_in(report, "problems"),
                   Error(status, concat("some of ", arguments.stage, " could not be drained")));
  }
  print(concat("drained ", arguments.stage, ": copied ", format_bytes(report.u64("bytes")),
               " and committed ", counted(report.u64("steps"), "step"), '\n'));
}

void run_compact(const CompactArguments& arguments) {
  api::Options options = arguments.resources.options();
  if (arguments.compression) options.set("compression", *arguments.compression);
  if (arguments.index) options.set("index", *arguments.index);
  if (arguments.layout) options.set("layout", *arguments.layout);
  if (arguments.if_exists) options.set("if_exists", *arguments.if_exists);

  const auto start = std::chrono::steady_clock::now();
  ProgressBar progress("Compacting");
  api::check(riffle_compact(arguments.dataset.c_str(), arguments.steps.c_str(),
                            arguments.output.c_str(), options.get(), ProgressBar::callback,
                            &progress));
  progress.clear();
  tell(concat("wrote ", arguments.output, " in ", terminal::format_seconds(seconds_since(start))));
}

void run_report(const ReportArguments& arguments) {
  write_report(arguments.dataset, arguments.output);
}

}  // namespace riffle::cli
