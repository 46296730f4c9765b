#include "apps/replay/defined_fields.h"

#include <cmath>

#include "formats/base/words.h"
#include "query/expression/parser.h"

namespace riffle::replay {
namespace {

riffle_type default_type(const Column& column) {
  if (!column.formula) return column.type;
  const Interval& bounds = column.formula->bounds();
  if (!bounds.is_whole || bounds.has_nan) return RIFFLE_F64;
  return bounds.low >= 0 && bounds.high > std::numeric_limits<int64_t>::max() ? RIFFLE_U64
                                                                              : RIFFLE_I64;
}

template <typename T>
T checked_integer(Wide value, const Field& field) {
  using Limits = std::numeric_limits<T>;
  if (value >= Limits::min() && value <= Limits::max() && value == std::rint(value)) {
    return static_cast<T>(value);
  }
  fail(RIFFLE_MISMATCH, "the defined field '", field.name, "' has the value ",
       static_cast<double>(value), ", which ", type_name(field.type),
       " cannot hold; give it another type, as in ", field.name, ":f64=..., or take the floor()");
}

}  // namespace

Definition Definition::parse(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    fail(RIFFLE_INVALID_ARGUMENT, "'", text, "' is not NAME=EXPR, such as r=hypot(x,y)");
  }
  const std::string_view head = text.substr(0, equals);
  const size_t colon = head.find(':');
  Definition definition{
      std::string(trim(head.substr(0, colon))), {}, "", std::string(text.substr(equals + 1))};
  if (colon == std::string_view::npos) return definition;
  const std::string_view rest = head.substr(colon + 1);
  const size_t second = rest.find(':');
  definition.type = parse_type(trim(rest.substr(0, second)));
  if (second != std::string_view::npos) definition.unit = trim(rest.substr(second + 1));
  if (is_numeric(*definition.type)) return definition;
  fail(RIFFLE_INVALID_ARGUMENT, "a defined field is a number, such as f32 or i64, not ",
       type_name(*definition.type));
}

DefinedFields::DefinedFields(const importing::InputSchema& input,
                             const std::vector<Definition>& definitions,
                             const std::optional<importing::InputSchema>& appended_to)
    : input_(input), values_(definitions.size()), out_of_range_(definitions.size()) {
  Schema schema;
  for (const Field& field : input.fields) schema.add_column(field.name, field.type, field.unit);
  Names names(schema);
  for (const auto& [name, type, unit, expression] : definitions) {
    const Column column = parse_numeric_column(names, expression);
    names.define(name, column);
    const Field* existing = appended_to ? appended_to->find(name) : nullptr;
    const bool follows = existing != nullptr && is_numeric(existing->type);
    fields_.push_back({name, type.value_or(follows ? existing->type : default_type(column)),
                       !unit.empty() ? unit
                       : follows     ? existing->unit
                                     : column.unit});
    expressions_.push_back(column.expression());
  }
}

void DefinedFields::compute(size_t index, const std::byte* records, size_t count) {
  const Field& field = fields_[index];
  const auto source = [&](uint32_t input, size_t first, size_t) {
    if (input >= Column::kStep) return value_in_step(input, step_);
    return input_.fields[input]
        .in(reinterpret_cast<const uint8_t*>(records), input_.record_size)
        .from(first);
  };
  values_[index].resize(count);
  visit_numeric(field.type, [&]<typename T>(T) {
    auto* out = reinterpret_cast<uint8_t*>(values_[index].data());
    std::array<std::conditional_t<std::is_integral_v<T>, Wide, double>, Expression::kRowsAtOnce>
        some;
    for (size_t first = 0; first < count; first += some.size()) {
      const size_t rows = std::min(some.size(), count - first);
      expressions_[index].evaluate(source, first, rows, some.data());
      for (size_t row = 0; row < rows; ++row, out += sizeof(T)) {
        if constexpr (std::is_integral_v<T>) {
          store(out, checked_integer<T>(some[row], field));
        } else {
          const auto rounded = static_cast<T>(some[row]);
          if (rounded != some[row] && (rounded == 0 || std::isinf(rounded)))
            out_of_range_.add(index);
          store(out, rounded);
        }
      }
    }
  });
}

void DefinedFields::add_columns(const std::byte* records, size_t count,
                                std::vector<riffle_column>& columns) {
  for (size_t i = 0; i < fields_.size(); ++i) {
    compute(i, records, count);
    columns.push_back({values_[i].data(), static_cast<ptrdiff_t>(fields_[i].size())});
  }
}

std::vector<std::string> DefinedFields::take_notes(const importing::Team& team) {
  std::vector<std::string> notes;
  if (fields_.empty()) return notes;
  for (const size_t i : out_of_range_.take(team)) {
    notes.push_back(concat("values of '", fields_[i].name,
                           "' are too small or too large for f32, and have become 0 or ",
                           "infinite; scale them, or define it as ", fields_[i].name, ":f64"));
  }
  return notes;
}

}  // namespace riffle::replay
