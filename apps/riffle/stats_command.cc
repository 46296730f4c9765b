// `riffle stats`: each step's count, extremes, means and covariances, as tables, rows or JSON.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/riffle/commands.h"
#include "apps/riffle/console.h"
#include "apps/riffle/json_output.h"
#include "apps/riffle/moment_row.h"
#include "apps/riffle/plot/markup.h"
#include "apps/terminal/progress_bar.h"
#include "apps/terminal/quantities.h"

namespace riffle::cli {
namespace {

constexpr size_t kLongestName = 24;
constexpr size_t kLongestNumber = 13;  // -1.23457e-100

std::string rounded(double number) {
  return std::isnan(number) ? "nan" : terminal::format_significant(number, 6);
}

// Integers keep all their digits.
std::string text_of(const api::Value& value) {
  return visit_numeric(value.type, [&value]<typename T>(T) {
    const T number = *static_cast<const T*>(value.data);
    return std::is_integral_v<T> ? concat(+number) : rounded(number);
  });
}

std::string name_of(const MomentRow& row, size_t field, size_t longest) {
  return plot::shorten(printable(row.field(field).name), longest);
}

std::string field_table(const MomentRow& row) {
  TextRows rows = {{"field", "min", "max", "mean", "std dev", ""}};
  for (size_t i = 0; i < row.field_count(); ++i) {
    rows.push_back({name_of(row, i, kLongestName), text_of(row.min(i)), text_of(row.max(i)),
                    rounded(row.mean(i)), rounded(std::sqrt(row.covariance(i, i))),
                    printable(row.field(i).unit)});
    if (!rows.back().back().empty()) rows.front().back() = "unit";
  }
  return aligned(rows, "lrrrrl");
}

// The matrix's lower triangle, in as many pieces as the terminal's width calls for.
std::string covariance_tables(const MomentRow& row, size_t columns) {
  size_t names = std::string_view("covariance").size();
  for (size_t i = 0; i < row.field_count(); ++i) {
    names = std::max(names, name_of(row, i, kLongestName).size());
  }
  const size_t fitting =
      std::max<size_t>(1, (columns - std::min(columns, names + 2)) / (kLongestNumber + 2));
  std::string text;
  for (size_t first = 0; first < row.field_count(); first += fitting) {
    const size_t end = std::min(first + fitting, row.field_count());
    TextRows rows = {{"covariance"}};
    for (size_t i = first; i < row.field_count(); ++i) {
      if (i < end) rows.front().push_back(name_of(row, i, kLongestNumber - 1));
      rows.push_back({name_of(row, i, kLongestName)});
      for (size_t j = first; j < std::min(end, i + 1); ++j) {
        rows.back().push_back(rounded(row.covariance(i, j)));
      }
    }
    text += '\n' + aligned(rows, 'l' + std::string(end - first, 'r'));
  }
  return text;
}

std::string step_tables(const MomentRow& row, bool is_weighted, size_t columns) {
  std::string text =
      concat("step ", row.step(), ": ", terminal::counted(row.count(), "record"),
             is_weighted ? ", weight " + terminal::format_amount(row.weight()) : "", '\n');
  if (row.count() == 0) return text;
  text += field_table(row);
  return row.field_count() > 1 ? text + covariance_tables(row, columns) : text;
}

// Only NaN differs from itself.
void tell_of_nans(const std::string& name, uint64_t count, const Question& question) {
  const bool needs_quotes =
      question.find_field(name) && name.find_first_of(" `()<>=!&|~") != std::string::npos;
  const std::string operand = printable(needs_quotes ? concat('"', name, '"') : name);
  tell(concat(printable(name), " is NaN in ", terminal::counted(count, "record"),
              ", which makes its mean and covariances NaN; to leave them out, add --where '",
              operand, " == ", operand, "'"));
}

}  // namespace

void run_stats(const StatsArguments& arguments) {
  if (arguments.json && arguments.writes_file()) {
    throw terminal::UsageError("choose one of --json and --output");
  }
  Question question(arguments);
  const std::vector<std::string> names = arguments.summarised
                                             ? question.split_fields(*arguments.summarised)
                                             : std::vector{question.key()};
  api::Options options;
  if (arguments.weight) options.set("weight", *arguments.weight);
  api::Cursor cursor = question.query().moments(names, options);
  const MomentRow row(cursor, names.size());

  std::vector<uint64_t> nans(names.size());
  const auto next_step = [&] {
    const size_t rows = cursor.next();
    for (size_t i = 0; rows > 0 && i < nans.size(); ++i) nans[i] += row.nans(i);
    return rows;
  };
  const size_t columns = terminal::terminal_columns(STDOUT_FILENO);
  if (arguments.json) {
    print_moments_json(row, next_step);
  } else if (columns == 0 || arguments.writes_file()) {
    question.write_rows(cursor, next_step);
  } else {
    for (const char* separator = ""; next_step() > 0; separator = "\n") {
      print(separator + step_tables(row, arguments.weight.has_value(), columns));
    }
  }
  for (size_t i = 0; i < nans.size(); ++i) {
    if (nans[i] > 0) tell_of_nans(names[i], nans[i], question);
  }
  question.conclude();
}

}  // namespace riffle::cli
