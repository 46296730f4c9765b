#include "query/expression/column.h"

namespace riffle {

Column Column::of_field(const Schema& schema, size_t field) {
  const Field& described = schema.fields()[field];
  return {described.name, described.unit, described.type, static_cast<uint32_t>(field)};
}

Column Column::of_expression(std::string_view name, Expression expression) {
  return {std::string(name), "", RIFFLE_F64, kComputed,
          std::make_shared<const Expression>(std::move(expression))};
}

void Column::add_fields(FieldList& list) const {
  for (const uint32_t used : formula ? formula->inputs() : FieldList{input}) {
    if (used < kStep) add_field(list, used);
  }
}

Expression Column::expression() const {
  return formula ? *formula : Expression::of_input(input, type);
}

Column Column::with_type_for(const Interval& bounds) const {
  Column typed = *this;
  if (!formula || !bounds.is_whole || bounds.has_nan) return typed;
  for (const riffle_type integer : {RIFFLE_U64, RIFFLE_I64}) {
    const Interval room = Interval::of_type(integer);
    if (bounds.lies_within(room.low, room.high)) typed.type = integer;
  }
  return typed;
}

StridedValues value_in_step(uint32_t input, const CatalogEntry& step) {
  const void* value = input == Column::kStep ? static_cast<const void*>(&step.id.step) : &step.time;
  return {static_cast<const uint8_t*>(value), 0, sizeof(uint64_t)};
}

void compute(const Column& column, Expression::Source source, size_t first, size_t count,
             uint8_t* out) {
  visit_numeric(column.type, [&]<typename T>(T) {
    if constexpr (sizeof(T) == sizeof(uint64_t)) {
      column.formula->evaluate(source, first, count, reinterpret_cast<T*>(out));
    }
  });
}

const uint8_t* TileInputs::values(const Column& column, size_t first, size_t count,
                                  uint64_t* room) const {
  if (column.is_field()) return tile->values(column.input)[first];
  auto* out = reinterpret_cast<uint8_t*>(room);
  column.formula ? compute(column, *this, first, count, out)
                 : value_in_step(column.input, *step).copy(count, out, sizeof(uint64_t));
  return out;
}

void TileInputs::doubles(const Column& column, size_t first, size_t count, double* out) const {
  column.formula ? column.formula->evaluate(*this, first, count, out)
                 : to_doubles(column.type, (*this)(column.input, first, count), count, out);
}

}  // namespace riffle
