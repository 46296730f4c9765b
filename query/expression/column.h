// What a query can return or compare: a field of the record, or the step's number or time.
#pragma once

#include "formats/dataset/catalog.h"

namespace riffle {

struct Column {
  enum class Source : uint8_t { field, step, time };

  Source source = Source::field;
  riffle_type type = 0;
  size_t field = 0;  // its position in the schema, if it is one

  static Column of_step() { return {Source::step, RIFFLE_I64}; }
  static Column of_field(const Schema& schema, size_t field);
  static std::optional<Column> find(const Schema& schema, std::string_view name);
  // Fails with a suggestion if there is no such column.
  static Column named(const Schema& schema, std::string_view name);

  bool is_field() const { return source == Source::field; }
  // The value of a column that is not a field.
  const uint8_t* value_in(const CatalogEntry& step) const;
  // Adds it to the schema of a result.
  void describe(const Schema& schema, Schema& result) const;
};

}  // namespace riffle
