#include "query/expression/names.h"

#include <algorithm>

#include "formats/base/words.h"
#include "query/expression/lexer.h"

namespace riffle {

Names::Names(const Schema& schema) : schema_(&schema) {
  for (const Field& field : schema.fields()) {
    if (is_word_with_operators(field.name)) with_operators_.push_back(field.name);
  }
  std::ranges::stable_sort(with_operators_, std::greater(), &std::string::size);
}

std::optional<Column> Names::find(std::string_view name) const {
  if (const auto field = schema_->find(name)) return Column::of_field(*schema_, *field);
  if (name == "step") return Column::of_step();
  if (name == "time") return Column::of_time();
  const auto found = std::ranges::find(defined_, name, &Column::name);
  return found == defined_.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::string> Names::all() const {
  std::vector<std::string> names;
  for (const Field& field : schema_->fields()) names.push_back(field.name);
  names.insert(names.end(), {"step", "time"});
  for (const Column& column : defined_) names.push_back(column.name);
  return names;
}

void Names::define(std::string_view name, Column column) {
  check_name("the name of a definition", name);
  if (!is_plain_name(name) || !lookalike_in(name).empty()) {
    fail(RIFFLE_INVALID_ARGUMENT, "cannot define '", name,
         "': a name does not start with a digit, has no ",
         "blank, bracket, quote or operator, and is not a word such as 'and' or 'inf'",
         lookalike_in(name));
  }
  column.name = name;
  if (const auto earlier = std::ranges::find(defined_, name, &Column::name);
      earlier != defined_.end()) {
    *earlier = std::move(column);
    return;
  }
  if (find(name)) {
    fail(RIFFLE_INVALID_ARGUMENT, "cannot define '", name,
         "': there is a field of that name; choose another");
  }
  if (defined_.size() == kMostDefinitions) {
    fail(RIFFLE_INVALID_ARGUMENT, "cannot define '", name, "': the limit is ", kMostDefinitions,
         " definitions");
  }
  defined_.push_back(std::move(column));
}

}  // namespace riffle
