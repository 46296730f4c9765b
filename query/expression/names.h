// The names that an expression can use: fields, step and time, and what the user has defined.
#pragma once

#include "query/expression/column.h"

namespace riffle {

class Names {
 public:
  static constexpr size_t kMostDefinitions = 1000;

  // `schema` outlives it.
  explicit Names(const Schema& schema) : schema_(&schema) {}

  std::optional<Column> find(std::string_view name) const;
  std::vector<std::string> all() const;

  // Gives a name to a column, in place of any earlier definition of it. Fails for a name that is a
  // field's, or that an expression could not hold as it is.
  void define(std::string_view name, Column column);

 private:
  const Schema* schema_;
  std::vector<Column> defined_;
};

}  // namespace riffle
