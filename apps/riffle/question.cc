#include "apps/riffle/question.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "apps/riffle/console.h"
#include "apps/riffle/json_output.h"
#include "apps/terminal/progress_bar.h"
#include "apps/terminal/quantities.h"

namespace riffle::cli {
namespace {

// H5Part sorts rows into groups by step, whether or not the user asked for that column.
std::vector<std::string> columns_to_fetch(const QuestionArguments& arguments,
                                          const api::Dataset& dataset) {
  std::vector<std::string> names = arguments.fields;
  if (exporting::table_format(arguments.output) != exporting::TableFormat::kH5Part) return names;
  if (names.empty()) {
    for (const api::Field& field : dataset.fields()) names.push_back(field.name);
  }
  for (const char* name : {"step", "time"}) {
    if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
  }
  return names;
}

}  // namespace

Question::Question(const QuestionArguments& arguments)
    : arguments_(arguments),
      dataset_(arguments.dataset, arguments.resources.options()),
      query_(dataset_) {
  if (arguments.steps) query_.steps(*arguments.steps);
  if (arguments.range) query_.range(*arguments.range);
  if (arguments.where) query_.where(*arguments.where);
  query_.fields(columns_to_fetch(arguments, dataset_));
  api::check(riffle_query_skip_damaged(query_.get(), arguments.skip_damaged ? 1 : 0));
}

std::unique_ptr<exporting::TableWriter> Question::open_output(
    std::vector<exporting::Column> columns) const {
  return exporting::open_table(arguments_.output, std::move(columns),
                               arguments_.resources.thread_count());
}

void Question::write_rows(api::Cursor cursor) const {
  std::vector<exporting::Column> columns;
  for (const auto& [name, type, unit] : cursor.fields()) columns.push_back({name, type, unit});
  std::vector<const void*> arrays(columns.size());
  const auto table = open_output(std::move(columns));

  terminal::ProgressBar progress("Rows written:", arguments_.writes_file());
  uint64_t written = 0;
  while (const size_t rows = cursor.next()) {
    for (size_t i = 0; i < arrays.size(); ++i) arrays[i] = cursor.column(i);
    table->write(arrays, rows);
    progress.update(written += rows, 0);
  }
  table->finish();
}

void Question::record_run() {
  const api::Values stats = query_.stats();
  for (const std::string& name : stats.names()) {
    if (stats.value(name.c_str()).type == RIFFLE_U64) counters_[name] += stats.u64(name.c_str());
  }
  if (stats.has("damage")) tell(stats.text("damage"));
}

void Question::conclude() {
  if (counters_.empty()) record_run();
  if (counters_["damaged_parts"] > 0) {
    tell(concat("skipped ", terminal::counted(counters_["damaged_parts"], "damaged part"),
                "; the answer lacks up to ",
                terminal::counted(counters_["lost_records"], "record")));
  }
  if (!arguments_.explain) return;

  // The dataset's counters include the cost of opening it.
  const api::Values totals = dataset_.stats();
  for (const std::string& name : totals.names()) counters_[name] = totals.u64(name.c_str());
  std::fputs(explain_json(counters_, seconds_since(start_)).c_str(), stderr);
}

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace riffle::cli
