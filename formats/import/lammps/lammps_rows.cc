#include "formats/import/lammps/lammps_rows.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "formats/base/words.h"
#include "formats/import/lammps/lammps_words.h"

namespace riffle::importing {
namespace {

bool is_integer_column(std::string_view name) {
  constexpr std::array<std::string_view, 8> kNames{"mol", "proc", "procp1", "type",
                                                   "ix",  "iy",   "iz",     "index"};
  return lower_case(name) == "id" || std::ranges::count(kNames, name) > 0 ||
         name.starts_with("i_") || name.starts_with("i2_");
}

// The usual case: a plain number, parsed in place and taken off the row.
template <typename T>
bool take_number(std::string_view& row, std::byte* to) {
  T value{};
  const char* row_end = row.data() + row.size();
  const auto [end, error] = std::from_chars(row.data(), row_end, value);
  if (error != std::errc() || (end != row_end && !is_separator(*end))) return false;
  if (std::is_floating_point_v<T> && std::abs(static_cast<double>(value)) >= 0x1p53) return false;
  store(to, value);
  row.remove_prefix(end - row.data());
  return true;
}

}  // namespace

riffle_type column_type(const LammpsFrame& frame, const std::string& name, size_t text_size) {
  const size_t place = std::ranges::find(frame.columns, name) - frame.columns.begin();
  std::vector<std::string> values;
  for (const std::string& row : frame.rows.first_rows) {
    const std::vector<std::string> words = split_row(row);
    if (words.size() == frame.columns.size()) values.push_back(words[place]);
  }
  const bool starts_with_label = !values.empty() && is_label(values.front());
  if (name == "element" || name == "typelabel" || starts_with_label) return RIFFLE_BYTES(text_size);
  return is_integer_column(name) || std::ranges::any_of(values, is_beyond_double) ? RIFFLE_I64
                                                                                  : RIFFLE_F64;
}

RowParser::RowParser(const LammpsFrame& frame, const std::vector<Field>& columns,
                     const InputSchema& schema) {
  for (const std::string& name : frame.columns) {
    const size_t index = std::ranges::find(columns, name, &Field::name) - columns.begin();
    targets_.push_back(index < columns.size() ? schema.fields[index] : Field{name, 0, ""});
  }
}

void RowParser::parse(std::string_view row, std::byte* record) const {
  std::string_view rest = row;
  for (const Field& target : targets_) {
    skip_separators(rest);
    if (target.type == RIFFLE_F64 && take_number<double>(rest, record + target.offset)) continue;
    if (target.type == RIFFLE_I64 && take_number<int64_t>(rest, record + target.offset)) continue;
    if (rest.empty()) reject_width(row);
    parse_word(has_punctuated_labels(row) ? take_up_to_blank(rest) : take_word(rest), target,
               record);
  }
  if (has_content(rest)) reject_width(row);
}

void RowParser::parse_word(std::string_view word, const Field& target, std::byte* record) const {
  const auto reject = [&](const std::string& problem) {
    fail(RIFFLE_DAMAGED, in_quotes(word), " in column ", in_quotes(target.name), " is ", problem);
  };
  std::byte* to = record + target.offset;
  if (target.type == RIFFLE_F64) {
    const auto number = parse_number<double>(word);
    if (!number) reject("not a number");
    if (is_beyond_double(word)) {
      reject("an integer that f64 would round; give the column a name that starts with i_");
    }
    store(to, *number);
  } else if (target.type == RIFFLE_I64) {
    const auto integer = parse_integer(word);
    if (!integer) reject("not a 64-bit integer with all its digits");
    store(to, *integer);
  } else if (is_bytes(target.type)) {
    const size_t size = type_size(target.type);
    if (word.size() > size) reject(concat("longer than the ", size, " bytes of its other labels"));
    std::memset(to, 0, size);
    std::memcpy(to, word.data(), word.size());
  }
}

void RowParser::reject_width(std::string_view row) const {
  const bool has_comma = row.find(',') != std::string_view::npos;
  fail(RIFFLE_DAMAGED, "the row has ", split_row(row).size(), " values for ", targets_.size(),
       " columns", has_comma ? "; a comma separates values, so write decimals with a point" : "");
}

}  // namespace riffle::importing
