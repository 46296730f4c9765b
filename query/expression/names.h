// The names that an expression can use: fields, step and time, and what the user has defined.
#pragma once

#include "query/expression/column.h"

namespace riffle {

class Names {
 public:
  static constexpr size_t kMostDefinitions = 1000;

  // `schema` outlives it.
  explicit Names(const Schema& schema);

  std::optional<Column> find(std::string_view name) const;
  std::vector<std::string> all() const;
  // The fields' names that are one word only because they are names, as a-b is. Longest first.
  std::span<const std::string> with_operators() const { return with_operators_; }

  // Gives a name to a column, in place of any earlier definition of it. Fails for a name that is a
  // field's, or that an expression could not hold as it is.
  void define(std::string_view name, Column column);

 private:
  const Schema* schema_;
  std::vector<std::string> with_operators_;
  std::vector<Column> defined_;
};

}  // namespace riffle
