#include "apps/riffle/lists/id_list.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "apps/riffle/lists/row_reader.h"
#include "formats/base/words.h"

namespace riffle::lists {
namespace {

// An ID that has been through floating point, such as "17.0" or "1e+05", is taken where no digit
// can have been lost.
int64_t whole_number_in(std::string_view text) {
  const std::optional<double> number = parse_number<double>(text);
  if (!number || !std::isfinite(*number) || *number != std::floor(*number)) {
    fail(RIFFLE_INVALID_ARGUMENT, excerpt(text),
         " is not an ID, which is a whole number with nothing between its digits");
  }
  const size_t exponent = text.find_first_of("eE");
  if (exponent == std::string_view::npos && text.find('.') == std::string_view::npos) {
    fail(RIFFLE_INVALID_ARGUMENT, excerpt(text), " does not fit in 64 bits");
  }
  if (may_count_thousands(text, '.')) {
    fail(RIFFLE_INVALID_ARGUMENT, excerpt(text), " may count thousands; write plain digits");
  }
  if (may_be_rounded(text, *number)) {
    fail(RIFFLE_INVALID_ARGUMENT, excerpt(text),
         " may have lost digits; save IDs as integers or as text");
  }
  return static_cast<int64_t>(*number);
}

void add(IdList& list, std::string_view text) {
  // The ways to keep a spreadsheet from rounding: '123 and ="123".
  if (text.starts_with('\'')) text.remove_prefix(1);
  if (text.size() > 3 && text.starts_with("=\"") && text.ends_with('"')) {
    text = text.substr(2, text.size() - 3);
  }
  if (text.empty()) fail(RIFFLE_INVALID_ARGUMENT, "the ID is missing");
  if (const auto id = parse_number<uint64_t>(text)) {
    list.others.push_back(*id);
    return;
  }
  const std::optional<int64_t> exact = parse_number<int64_t>(text);
  const int64_t id = exact ? *exact : whole_number_in(text);
  if (id < 0) {
    list.negative.push_back(id);
  } else {
    list.others.push_back(static_cast<uint64_t>(id));
  }
}

template <typename T>
void drop_repeats(std::vector<T>& ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

IdList finished(IdList list) {
  drop_repeats(list.negative);
  drop_repeats(list.others);
  return list;
}

void add_cell(IdList& list, const ListFile& lines, const Row& row, size_t column) {
  try {
    add(list, row.cells[column]);
  } catch (const Error& error) {
    lines.fail_at(row.line, error.what());
  }
}

IdList read_column(const ListFile& lines, RowReader& rows, size_t column) {
  const Row& header = *rows.header();
  if (std::ranges::count(header.cells, header.cells[column]) > 1) {
    lines.fail_at(header.line, "two columns are named ", excerpt(header.cells[column]));
  }
  const auto is_id = [](const std::string& cell) {
    return parse_number<uint64_t>(cell).has_value();
  };
  IdList list;
  bool may_be_all_ids = false;
  for (Row row; rows.next(row);) {
    may_be_all_ids =
        list.size() == 0 && std::ranges::all_of(std::span(row.cells).first(row.width()), is_id);
    // A short row may have been cut off inside its ID, and a long one has shifted.
    if (row.cells.size() < header.width() || row.width() > header.cells.size()) {
      lines.fail_at(row.line, "the header has ", header.width(), " columns, but this row has ",
                    row.width(), ": ", excerpt(rows.line()));
    }
    add_cell(list, lines, row, column);
  }
  if (may_be_all_ids && header.may_be_prose()) {
    lines.fail_at(header.line, "this may be the header of one row, or a remark above a line of ",
                  "IDs; give one ID a line");
  }
  return finished(std::move(list));
}

// "1,234" may be one ID or two, so it is refused. A whole line of three-digit parts, such as
// "100,200,300", is taken for several IDs.
void check_for_thousands(ListFile& lines, const Row& row, std::string_view line) {
  line = trim(line);
  const auto check = [&](std::string_view word, char separator) {
    word = word.substr(0, word.find_last_not_of(',') + 1);
    if (!may_count_thousands(word, separator)) return;
    if (word.size() + 1 < line.size() || word.find(separator) != 3 ||
        word.find(concat(separator, '0')) != std::string_view::npos) {
      lines.fail_at(row.line, excerpt(word), " may be one ID or several; write plain digits, ",
                    "one ID a line");
    }
    lines.note(row.line, concat("took ", excerpt(word), " for several IDs"));
  };
  if (row.separator == ' ') check(line, ' ');
  if (row.separator != ',') return;
  for (std::string_view rest = line; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    check(word, ',');
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  }
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_word = [text](size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at) {
    if ((at == 0 || !is_in_word(at - 1)) && !is_in_word(at + word.size())) return true;
  }
  return false;
}

// The titles "pi" and "(id)" are expressions too, but compute nothing from a column.
void refuse_computed_column(const ListFile& lines, const Row& heading, const std::string& id_field,
                            std::span<const std::string> other_columns,
                            const std::function<bool(const std::string&)>& is_expression) {
  std::string text = heading.joined();
  if (text.starts_with('\'')) text.erase(0, 1);  // as CSV output has it before -x
  std::string bare = text;
  std::erase_if(bare, [](char c) { return c == '(' || c == ')' || c == '`' || c == ' '; });
  const auto is_named = [&text](const std::string& name) { return has_word(text, name); };
  const bool is_plain =
      bare == id_field || std::ranges::find(other_columns, text) != other_columns.end();
  if (is_plain || !(is_named(id_field) || std::ranges::any_of(other_columns, is_named))) return;
  if (is_expression(text)) {
    lines.fail_at(heading.line, "the column ", excerpt(text),
                  " holds computed values, not IDs; keep the column '", id_field, "'");
  }
}

// One ID a line, or all on one line.
IdList read_plain(ListFile& lines, RowReader& rows, const std::string& id_field,
                  std::span<const std::string> other_columns) {
  const std::optional<Row>& title = rows.title();
  const auto refuse_title = [&] {
    lines.fail_at(title->line, "no column is named '", id_field,
                  "'; keep that column, or give one ID a line");
  };
  if (title && title->find(other_columns)) refuse_title();

  IdList list;
  size_t line_with_many = 0;
  size_t count = 0;
  for (Row row; rows.next(row);) {
    std::erase(row.cells, "");
    if (row.cells.size() > 1 && title) refuse_title();
    if (row.cells.size() > 1 && line_with_many == 0) {
      line_with_many = row.line;
      check_for_thousands(lines, row, rows.line());
    }
    if (++count > 1 && line_with_many != 0) {
      lines.fail_at(line_with_many, "there are several columns; name one '", id_field,
                    "' in a header, or give one ID a line");
    }
    for (size_t i = 0; i < row.cells.size(); ++i) add_cell(list, lines, row, i);
  }
  if (count == 0 && title) refuse_title();
  return finished(std::move(list));
}

}  // namespace

IdList read_id_list(ListFile& lines, const std::string& id_field,
                    std::span<const std::string> other_columns,
                    const std::function<bool(const std::string&)>& is_expression) {
  std::vector<std::string> names = {id_field};
  if (std::ranges::find(other_columns, "id", lower_case) == other_columns.end()) {
    names.emplace_back("id");
  }
  RowReader rows(lines, [&names](const Row& row) { return row.find(names).has_value(); });
  if (rows.header()) return read_column(lines, rows, *rows.header()->find(names));
  if (is_expression && rows.row_above()) {
    refuse_computed_column(lines, *rows.row_above(), id_field, other_columns, is_expression);
  }
  return read_plain(lines, rows, id_field, other_columns);
}

IdList parse_id_list(std::string_view text) {
  // Here a comma is known to separate IDs, but nobody means 1 and 0 by 1,000.
  if (may_count_thousands(text, ',') && text.find(",0") != std::string_view::npos) {
    fail(RIFFLE_INVALID_ARGUMENT, excerpt(text), " may count thousands; write plain digits");
  }
  IdList list;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(",; \t\r\n"));
    if (!word.empty()) add(list, word);
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return finished(std::move(list));
}

}  // namespace riffle::lists
