#include "query/expression/column.h"

#include "formats/base/words.h"

namespace riffle {

Column Column::of_field(const Schema& schema, size_t field) {
  return {Source::field, schema.fields()[field].type, field};
}

std::optional<Column> Column::find(const Schema& schema, std::string_view name) {
  if (const auto field = schema.find(name)) return of_field(schema, *field);
  if (name == "step") return of_step();
  if (name == "time") return Column{Source::time, RIFFLE_F64};
  return std::nullopt;
}

Column Column::named(const Schema& schema, std::string_view name) {
  if (const auto column = find(schema, name)) return *column;
  std::vector<std::string> names;
  for (const Field& field : schema.fields()) names.push_back(field.name);
  names.insert(names.end(), {"step", "time"});
  fail(RIFFLE_INVALID_ARGUMENT, "there is no field '", name, "'; ", suggest(name, names));
}

const uint8_t* Column::value_in(const CatalogEntry& step) const {
  return source == Source::step ? reinterpret_cast<const uint8_t*>(&step.id.step)
                                : reinterpret_cast<const uint8_t*>(&step.time);
}

void Column::describe(const Schema& schema, Schema& result) const {
  if (is_field()) {
    result.add_column(schema.fields()[field].name, type, schema.fields()[field].unit);
  } else {
    result.add_column(source == Source::step ? "step" : "time", type, "");
  }
}

}  // namespace riffle
