#include "apps/riffle/lists/query_batch.h"

#include <algorithm>
#include <cmath>

#include "apps/riffle/lists/row_reader.h"
#include "formats/base/words.h"

namespace riffle::lists {
namespace {

std::optional<size_t> find_column(const Row& row, const std::vector<std::string>& names) {
  return row.find(names);
}

std::optional<size_t> min_column(const Row& row) { return find_column(row, {"min", "lo", "low"}); }
std::optional<size_t> max_column(const Row& row) { return find_column(row, {"max", "hi", "high"}); }

bool is_header(const Row& row) {
  const auto when = find_column(row, {"epoch", "step"});
  return when && (!row.may_be_prose() || *when == 0 || min_column(row) || max_column(row));
}

// Where a row has its three values.
struct Positions {
  size_t when = 0;
  size_t min = 1;
  size_t max = 2;
  size_t width = 3;
  bool has_step_numbers = false;
};

Positions positions_under(const Row& header, const ListFile& lines) {
  const auto epoch = find_column(header, {"epoch"});
  const size_t when = epoch ? *epoch : *find_column(header, {"step"});
  const auto min = min_column(header);
  const auto max = max_column(header);
  if (min && max) return {when, *min, *max, header.width(), !epoch};
  if (when != 0 || header.width() != 3 || min.value_or(1) != 1 || max.value_or(2) != 2) {
    lines.fail_at(header.line, "name the columns epoch, min and max");
  }
  if (!epoch && header.may_be_prose()) {
    lines.fail_at(header.line, "this may be a header or a remark; write step,min,max above step ",
                  "numbers, or epoch,min,max above epochs");
  }
  return {.has_step_numbers = !epoch};
}

// Spreadsheets and numpy.savetxt may write a whole number as a float.
std::optional<int64_t> whole_number(const std::string& text) {
  if (const auto exact = parse_number<int64_t>(text)) return exact;
  const auto number = parse_number<double>(text);
  // Unlike an ID, a step that has lost digits is seldom another one that exists.
  if (!number || !(std::abs(*number) < 1e11) || *number != std::floor(*number)) return std::nullopt;
  return static_cast<int64_t>(*number);
}

size_t read_epoch(const Row& row, const Positions& positions, std::span<const int64_t> steps,
                  const ListFile& lines) {
  const std::string& text = row.cells[positions.when];
  const std::optional<int64_t> number = whole_number(text);
  if (!number) lines.fail_at(row.line, excerpt(text), " is not a whole number in plain digits");
  if (may_count_thousands(text, '.')) {
    lines.fail_at(row.line, excerpt(text), " may count thousands; write plain digits");
  }
  if (positions.has_step_numbers) {
    const auto step = std::ranges::lower_bound(steps, *number);
    if (step == steps.end() || *step != *number) {
      lines.fail_at(row.line, "there is no step ", *number, "; 'riffle info' lists the steps");
    }
    return step - steps.begin();
  }
  if (*number < 0 || *number >= std::ssize(steps)) {
    lines.fail_at(row.line, "there is no epoch ", *number, ": epochs count the dataset's ",
                  steps.size(), " steps from 0; to give step numbers, add the header step,min,max");
  }
  return static_cast<size_t>(*number);
}

std::string read_bound(const Row& row, size_t column, const ListFile& lines) {
  const std::string& text = row.cells[column];
  std::string bound = text;
  if (const size_t comma = bound.find(','); comma != std::string::npos) bound[comma] = '.';
  if (!bound.empty() && !parse_number<long double>(bound)) {
    lines.fail_at(row.line, excerpt(text), " is not a number; write one like 1250.5");
  }
  // A decimal comma is fine, unless it could as well set off thousands.
  if (may_count_thousands(text, ',')) {
    lines.fail_at(row.line, excerpt(text), " is ambiguous; write ", bound,
                  " or leave out the comma");
  }
  return bound;
}

// In a file that has decimal commas, the point of 1.250 may set off thousands.
class DecimalMarks {
 public:
  void check(const std::string& bound, size_t line, const ListFile& lines) {
    has_comma_ = has_comma_ || bound.find(',') != std::string::npos;
    if (doubtful_.empty() && may_count_thousands(bound, '.')) {
      doubtful_ = bound;
      doubtful_line_ = line;
    }
    if (!has_comma_ || doubtful_.empty()) return;
    lines.fail_at(doubtful_line_, excerpt(doubtful_), " is ambiguous, as other bounds have a ",
                  "decimal comma; use one decimal mark, and no separator for thousands");
  }

 private:
  bool has_comma_ = false;
  std::string doubtful_;
  size_t doubtful_line_ = 0;
};

}  // namespace

std::vector<BatchQuery> read_query_batch(ListFile& lines, std::span<const int64_t> steps) {
  RowReader rows(lines, is_header);
  const Positions positions = rows.header() ? positions_under(*rows.header(), lines) : Positions();

  std::vector<BatchQuery> queries;
  DecimalMarks marks;
  for (Row row; rows.next(row);) {
    if (row.cells.size() < positions.width || row.width() > positions.width) {
      lines.fail_at(row.line, "expected ", positions.width,
                    " values, as in epoch,min,max, but found ", row.width(), " in ",
                    excerpt(rows.line()));
    }
    queries.push_back({row.line, read_epoch(row, positions, steps, lines),
                       read_bound(row, positions.min, lines),
                       read_bound(row, positions.max, lines)});
    for (const size_t column : {positions.min, positions.max})
      marks.check(row.cells[column], row.line, lines);
  }
  if (queries.empty() && !rows.header() && rows.title()) {
    lines.fail_at(rows.title()->line, "expected numbers, as in epoch,min,max");
  }
  if (queries.empty()) lines.note("the batch has no queries");
  return queries;
}

}  // namespace riffle::lists
