// What a query can return, compare or add up: a field of the record, the step's number or time, or
// an expression of those.
#pragma once

#include <memory>

#include "formats/dataset/catalog.h"
#include "libindex/tile.h"
#include "query/arithmetic/expression.h"

namespace riffle {

struct Column {
  // An expression's inputs are fields, by their position in the schema, and these two.
  static constexpr uint32_t kStep = RIFFLE_MAX_FIELDS;
  static constexpr uint32_t kTime = kStep + 1;
  static constexpr uint32_t kComputed = kStep + 2;

  std::string name;
  std::string unit;
  // That of an expression is f64, until with_exact_type finds that an integer type fits.
  riffle_type type = 0;
  uint32_t input = kComputed;
  std::shared_ptr<const Expression> formula = nullptr;  // if it is computed

  static Column of_step() { return {"step", "", RIFFLE_I64, kStep}; }
  static Column of_time() { return {"time", "", RIFFLE_F64, kTime}; }
  static Column of_field(const Schema& schema, size_t field);
  static Column of_expression(std::string_view name, Expression expression);

  bool is_field() const { return input < kStep; }
  bool is_field(size_t field) const { return input == field; }
  // Adds those that it is made of.
  void add_fields(FieldList& list) const;
  // Of a numeric column.
  Expression expression() const;
  // The same, with an integer type if its values are all integers within these bounds.
  Column with_type_for(const Interval& bounds) const;
};

// The value of the input kStep or kTime, for any number of rows.
StridedValues value_in_step(uint32_t input, const CatalogEntry& step);

// Evaluates a computed column to an aligned array of its type.
void compute(const Column& column, Expression::Source source, size_t first, size_t count,
             uint8_t* out);

// The inputs of the rows that a tile keeps. Without a tile, it has only the step and the time.
struct TileInputs {
  Tile* tile;
  const CatalogEntry* step;

  StridedValues operator()(uint32_t input, size_t first, size_t /*count*/) const {
    return input < Column::kStep ? tile->values(input).from(first) : value_in_step(input, *step);
  }
  // A column's values as an aligned array of its type: the tile's own, or else `room`, which has
  // eight bytes for each row.
  const uint8_t* values(const Column& column, size_t first, size_t count, uint64_t* room) const;
  void doubles(const Column& column, size_t first, size_t count, double* out) const;
};

}  // namespace riffle
