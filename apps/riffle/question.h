// What query, top, hist, quantile, stats and track share: the arguments that choose records, and
// the query that they describe.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "apps/handles/handles.h"
#include "apps/riffle/resources.h"
#include "formats/base/function_ref.h"
#include "formats/export/openpmd/openpmd_export.h"
#include "formats/export/table_writer.h"

namespace riffle::cli {

struct Definition {
  std::string name;
  std::string expression;
};

struct QuestionArguments {
  std::string dataset;
  std::vector<Definition> definitions;
  std::optional<std::string> steps;
  std::optional<std::string> where;
  std::optional<std::string> range;
  std::optional<double> sample;
  std::optional<uint64_t> seed;
  std::optional<std::string> fields;  // as typed, since splitting it needs the dataset's names
  std::string output = exporting::kStandardOutput;
  exporting::OpenPmdOptions openpmd;
  bool skip_damaged = false;
  bool explain = false;
  Resources resources;

  bool writes_file() const { return output != exporting::kStandardOutput; }
};

// Of the rows that are written.
enum class StepOrder { kAscending, kMixed };

// An open dataset, and a query on it that the arguments have narrowed.
class Question {
 public:
  explicit Question(const QuestionArguments& arguments);

  const api::Dataset& dataset() const { return dataset_; }
  api::Query& query() { return query_; }

  std::string key() const { return dataset_.info().text("key"); }
  // One of the dataset's own.
  std::optional<api::Field> find_field(const std::string& name) const;
  // The fields, step, time and the defined names.
  std::vector<std::string> column_names() const;
  bool is_expression(const std::string& text) const;
  std::vector<std::string> split_fields(const std::string& list) const;
  std::vector<int64_t> chosen_steps() const;

  std::unique_ptr<exporting::TableWriter> open_output(
      std::vector<exporting::Column> columns, StepOrder order = StepOrder::kAscending) const;
  void write_rows(api::Cursor cursor, StepOrder order = StepOrder::kAscending) const;
  // For a caller that looks at the rows too: `next` moves the cursor on.
  void write_rows(const api::Cursor& cursor, FunctionRef<size_t()> next,
                  StepOrder order = StepOrder::kAscending) const;

  // Adds the query's latest run to what conclude() reports. For a query that is run again.
  void record_run();

  // Says what --skip-damaged lost, and gives the line of --explain.
  void conclude();

 private:
  std::vector<std::string> field_names() const;
  std::vector<std::string> columns_to_fetch() const;
  bool groups_by_step() const;
  void rename_for_h5part(std::vector<exporting::Column>& columns) const;

  const QuestionArguments& arguments_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  api::Dataset dataset_;
  api::Query query_;
  std::map<std::string, uint64_t> counters_;
  std::vector<std::string> plan_;  // a line for each way in which a step was read
};

double seconds_since(std::chrono::steady_clock::time_point start);

}  // namespace riffle::cli
