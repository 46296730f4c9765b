// The packed records that an input yields, and the attributes that come with them.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "formats/import/common/message_text.h"
#include "formats/schema/schema.h"

namespace riffle::importing {

struct InputSchema {
  // Appends a field, and returns its offset. A name that is reserved or taken gets a trailing '_'.
  size_t add(std::string name, riffle_type type, std::string unit = {});
  const Field* find(std::string_view name) const;

  std::vector<Field> fields;
  size_t record_size = 0;
};

// Reads "energy:f32,id:u64,pad:bytes52". A third part, as in "x:f64:cm", is the unit.
InputSchema parse_schema(std::string_view text);

// "energy:f32, id:u64".
std::string describe_fields(const std::vector<Field>& fields);

struct Attribute {
  std::string name;
  riffle_type type = RIFFLE_TEXT;
  std::string bytes;

  auto members() { return std::tie(name, type, bytes); }
  size_t count() const { return bytes.size() / type_size(type); }
};

inline Attribute text_attribute(std::string name, std::string_view text) {
  return {std::move(name), RIFFLE_TEXT, std::string(text)};
}

template <typename T>
Attribute number_attribute(std::string name, const std::vector<T>& numbers) {
  const auto* bytes = reinterpret_cast<const char*>(numbers.data());
  return {std::move(name), type_of<T>(), std::string(bytes, numbers.size() * sizeof(T))};
}

}  // namespace riffle::importing
