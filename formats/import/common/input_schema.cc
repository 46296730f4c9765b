#include "formats/import/common/input_schema.h"

#include <algorithm>

#include "formats/base/words.h"

namespace riffle::importing {
namespace {

// Takes the text before the first of `separators` off the front of `text`.
std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view front = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(front.size() + 1, text.size()));
  return trim(front);
}

}  // namespace

size_t InputSchema::add(std::string name, riffle_type type, std::string unit) {
  const size_t offset = record_size;
  record_size += type_size(type);
  if (fields.size() == RIFFLE_MAX_FIELDS || record_size > RIFFLE_MAX_RECORD_SIZE) {
    fail(RIFFLE_INVALID_ARGUMENT, "field '", name, "' does not fit: a record has at most ",
         RIFFLE_MAX_FIELDS, " fields and ", RIFFLE_MAX_RECORD_SIZE, " bytes");
  }
  while (name == "step" || name == "time" || find(name) != nullptr) name += '_';
  fields.push_back({std::move(name), type, std::move(unit), offset});
  return offset;
}

const Field* InputSchema::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

InputSchema parse_schema(std::string_view text) {
  constexpr std::string_view kExample = "as in 'energy:f32,id:u64,pad:bytes52'";
  // A long schema comes from a file, which may start with a byte order mark.
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  InputSchema schema;
  while (!text.empty()) {
    const std::string_view entry = take_until(text, ",;\n");
    if (entry.empty()) continue;
    std::string_view rest = entry;
    const std::string_view name = take_until(rest, ":");
    const std::string_view type = take_until(rest, ":");
    if (name.empty() || type.empty() || rest.find(':') != std::string_view::npos) {
      fail(RIFFLE_INVALID_ARGUMENT, "'", entry, "' is not NAME:TYPE or NAME:TYPE:UNIT; separate ",
           "fields with commas, ", kExample);
    }
    if (schema.find(name) != nullptr) {
      fail(RIFFLE_INVALID_ARGUMENT, "field '", name, "' appears twice");
    }
    schema.add(std::string(name), parse_type(type), std::string(trim(rest)));
  }
  if (schema.fields.empty()) fail(RIFFLE_INVALID_ARGUMENT, "name at least one field, ", kExample);
  return schema;
}

std::string describe_fields(const std::vector<Field>& fields) {
  return join(fields,
              [](const Field& field) { return concat(field.name, ":", type_name(field.type)); });
}

}  // namespace riffle::importing
