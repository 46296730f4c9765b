#include "apps/riffle/question.h"

#include <algorithm>
#include <cstdio>
#include <sstream>
#include <utility>

#include "apps/riffle/console.h"
#include "apps/riffle/json_output.h"
#include "apps/riffle/lists/field_list.h"
#include "apps/riffle/openpmd_output.h"
#include "apps/terminal/progress_bar.h"
#include "apps/terminal/quantities.h"
#include "apps/terminal/usage.h"
#include "formats/export/step_sorter.h"

namespace riffle::cli {
namespace {

const QuestionArguments& checked(const QuestionArguments& arguments) {
  if (arguments.seed && !arguments.sample) {
    throw terminal::UsageError(
        "--seed chooses a sample, so give its share too, as in --sample 0.01");
  }
  if (arguments.openpmd != exporting::OpenPmdOptions() &&
      !exporting::is_openpmd(arguments.output)) {
    throw terminal::UsageError(
        "--species, --mass, --charge and --unit describe an openPMD file, so add -o FILE.h5");
  }
  return arguments;
}

// HDF5 takes a slash for the end of a group's name, and H5Part's list of fields has a line for
// each.
std::string name_for_hdf5(const std::string& expression) {
  std::string name;
  for (const char c : expression) {
    name += c == '/' ? "_over_" : std::string(1, c >= '\t' && c <= '\r' ? ' ' : c);
  }
  return name;
}

}  // namespace

Question::Question(const QuestionArguments& arguments)
    : arguments_(checked(arguments)),
      dataset_(arguments.dataset, arguments.resources.options()),
      query_(dataset_) {
  for (const auto& [name, expression] : arguments.definitions) {
    try {
      query_.define(name, expression);
    } catch (const Error& error) {
      fail(error.status(), "--define ", printable(name), ": ", error.what());
    }
  }
  if (arguments.steps) query_.steps(*arguments.steps);
  if (arguments.range) query_.range(*arguments.range);
  if (arguments.where) query_.where(*arguments.where);
  if (arguments.sample) query_.sample(*arguments.sample, arguments.seed.value_or(0));
  query_.fields(columns_to_fetch());
  api::check(riffle_query_skip_damaged(query_.get(), arguments.skip_damaged ? 1 : 0));
}

std::vector<std::string> Question::field_names() const {
  std::vector<std::string> names;
  for (const api::Field& field : dataset_.fields()) names.push_back(field.name);
  return names;
}

bool Question::groups_by_step() const {
  return exporting::is_h5part(arguments_.output) || exporting::is_openpmd(arguments_.output);
}

// Groups need the step, whether or not the user asked for that column.
std::vector<std::string> Question::columns_to_fetch() const {
  std::vector<std::string> names = split_fields(arguments_.fields.value_or(""));
  if (!groups_by_step()) return names;
  if (names.empty()) names = field_names();
  for (const char* name : {"step", "time"}) {
    if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
  }
  return names;
}

std::optional<api::Field> Question::find_field(const std::string& name) const {
  const std::vector<api::Field> fields = dataset_.fields();
  const auto found = std::ranges::find(fields, name, &api::Field::name);
  return found == fields.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::string> Question::column_names() const {
  std::vector<std::string> names = field_names();
  names.insert(names.end(), {"step", "time"});
  for (const Definition& definition : arguments_.definitions) names.push_back(definition.name);
  return names;
}

bool Question::is_expression(const std::string& text) const {
  api::Query trial(dataset_);
  for (const auto& [name, expression] : arguments_.definitions) trial.define(name, expression);
  const char* column = text.c_str();
  return riffle_query_fields(trial.get(), &column, 1) == RIFFLE_OK;
}

std::vector<std::string> Question::split_fields(const std::string& list) const {
  return lists::split_fields(list, field_names());
}

std::vector<int64_t> Question::chosen_steps() const {
  return api::values_of(riffle_query_info, query_.get()).numbers<int64_t>("steps");
}

// A stored field keeps its name or is refused, so that the file can be read back as it was.
void Question::rename_for_h5part(std::vector<exporting::Column>& columns) const {
  std::string renamed;
  for (exporting::Column& column : columns) {
    const std::string name = name_for_hdf5(column.name);
    if (name == column.name || find_field(column.name)) continue;
    if (renamed.empty()) renamed = concat("'", column.name, "' is written as '", name, "'");
    column.name = name;
  }
  if (!renamed.empty()) {
    tell(concat("for HDF5, ", printable(renamed), "; --define gives a column a name of your own"));
  }
}

std::unique_ptr<exporting::TableWriter> Question::open_output(
    std::vector<exporting::Column> columns, StepOrder order) const {
  const std::string& path = arguments_.output;
  const api::Values info = dataset_.info();
  const std::string id = info.has("id") ? info.text("id") : "id";
  for (exporting::Column& column : columns) {
    column.is_id = column.name == id && is_integer(column.type);
  }
  if (exporting::is_h5part(path)) rename_for_h5part(columns);
  auto table = exporting::is_openpmd(path)
                   ? open_openpmd_output(arguments_, dataset_, query_, columns)
                   : exporting::open_table(path, columns, arguments_.resources.thread_count());
  if (order == StepOrder::kAscending || !groups_by_step()) return table;
  return exporting::sort_by_step(std::move(table), columns, path);
}

void Question::write_rows(api::Cursor cursor, StepOrder order) const {
  write_rows(
      cursor, [&cursor] { return cursor.next(); }, order);
}

void Question::write_rows(const api::Cursor& cursor, FunctionRef<size_t()> next,
                          StepOrder order) const {
  std::vector<exporting::Column> columns;
  for (const auto& [name, type, unit] : cursor.fields()) columns.push_back({name, type, unit});
  std::vector<const void*> arrays(columns.size());
  const auto table = open_output(std::move(columns), order);

  terminal::ProgressBar progress("Rows written:", arguments_.writes_file());
  uint64_t written = 0;
  while (const size_t rows = next()) {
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
  std::istringstream lines(stats.text("plan"));
  for (std::string line; arguments_.explain && std::getline(lines, line);) plan_.push_back(line);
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
  std::fputs(explain_json(counters_, plan_, seconds_since(start_)).c_str(), stderr);
}

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace riffle::cli
