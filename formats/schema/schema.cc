#include "formats/schema/schema.h"

#include <algorithm>
#include <numeric>

#include "formats/base/words.h"

namespace riffle {
namespace {

void check_text(std::string_view what, std::string_view text) {
  if (text.size() > RIFFLE_MAX_NAME_LENGTH) {
    fail(RIFFLE_INVALID_ARGUMENT, what, " '", text.substr(0, 32), "...' has ", text.size(),
         " bytes; the limit is ", RIFFLE_MAX_NAME_LENGTH);
  }
  const auto control = [](unsigned char c) { return c < 0x20 || c == 0x7f; };
  if (std::any_of(text.begin(), text.end(), control)) {
    fail(RIFFLE_INVALID_ARGUMENT, what, " '", text, "' holds a control character");
  }
}

std::string describe(const Field& field) {
  return concat("'", field.name, "' (", type_name(field.type), field.unit.empty() ? "" : ", in ",
                field.unit, ")");
}

std::string id_name_of(const KeyedSchema& schema) {
  return schema.id ? concat("'", schema.id_field()->name, "'") : "none";
}

}  // namespace

void extract_keys(riffle_type type, const uint8_t* values, size_t count, Key* keys) {
  visit_numeric(type, [=]<typename T>(T) {
    const uint8_t* __restrict from = values;
    Key* __restrict to = keys;
    for (size_t i = 0, end = count; i < end; ++i) to[i] = key_at<T>(from + i * sizeof(T));
  });
}

void check_name(std::string_view what, std::string_view name) {
  if (name.empty()) fail(RIFFLE_INVALID_ARGUMENT, what, " is empty");
  check_text(what, name);
}

void Schema::add(std::string_view name, riffle_type type, std::string_view unit) {
  check_name("the field name", name);
  check_text("the unit", unit);
  if (name == "step" || name == "time") {
    fail(RIFFLE_INVALID_ARGUMENT, "the field name '", name, "' is reserved; use '", name, "_'");
  }
  if (find(name)) fail(RIFFLE_INVALID_ARGUMENT, "the schema already has a field '", name, "'");
  if (!is_numeric(type) && !is_bytes(type)) {
    fail(RIFFLE_INVALID_ARGUMENT, "field '", name, "': ", type_name(type), " is not a field type");
  }
  if (fields_.size() == RIFFLE_MAX_FIELDS) {
    fail(RIFFLE_INVALID_ARGUMENT, "field '", name, "' is one too many; the limit is ",
         RIFFLE_MAX_FIELDS, " fields");
  }
  if (record_size_ + type_size(type) > RIFFLE_MAX_RECORD_SIZE) {
    fail(RIFFLE_INVALID_ARGUMENT, "field '", name, "' makes a record ",
         record_size_ + type_size(type), " bytes; the limit is ", RIFFLE_MAX_RECORD_SIZE);
  }
  add_column(name, type, unit);
}

void Schema::add_column(std::string_view name, riffle_type type, std::string_view unit) {
  fields_.push_back({std::string(name), type, std::string(unit), record_size_});
  record_size_ += type_size(type);
}

size_t Schema::size_of(const FieldList& list) const {
  size_t size = 0;
  for (const size_t field : list) size += fields_[field].size();
  return size;
}

FieldList Schema::all_fields() const {
  FieldList all(fields_.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::optional<size_t> Schema::find(std::string_view name) const {
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].name == name) return i;
  }
  return std::nullopt;
}

size_t Schema::index_of(std::string_view name) const {
  if (const auto index = find(name)) return *index;
  std::vector<std::string> names;
  names.reserve(fields_.size());
  for (const Field& field : fields_) names.push_back(field.name);
  fail(RIFFLE_INVALID_ARGUMENT, "there is no field '", name, "'; ", suggest(name, names));
}

std::optional<size_t> Schema::numeric_field(const Options& options, std::string_view option) const {
  const auto name = options.text(option);
  if (!name) return std::nullopt;
  const size_t field = index_of(*name);
  if (!is_numeric(fields_[field].type)) options.reject(option, "it must be a numeric field");
  return field;
}

KeyedSchema KeyedSchema::choose(Schema schema, std::string_view key_name,
                                std::string_view id_name) {
  if (schema.fields().empty()) fail(RIFFLE_INVALID_ARGUMENT, "the schema has no fields");
  if (key_name.empty()) {
    fail(RIFFLE_INVALID_ARGUMENT, "no key is set; set the option 'key' to the field to sort by");
  }
  KeyedSchema keyed{std::move(schema), 0, std::nullopt};
  keyed.key = keyed.index_of(key_name);
  const Field& key = keyed.key_field();
  if (!is_numeric(key.type) || key.size() < 4) {
    fail(RIFFLE_INVALID_ARGUMENT, "the key ", describe(key), " must be a 32- or 64-bit number");
  }
  if (id_name.empty()) return keyed;
  keyed.id = keyed.index_of(id_name);
  const Field& id = *keyed.id_field();
  if (!is_integer(id.type) || id.size() < 4) {
    fail(RIFFLE_INVALID_ARGUMENT, "the id ", describe(id), " must be a 32- or 64-bit integer");
  }
  return keyed;
}

std::string KeyedSchema::difference(const KeyedSchema& other) const {
  const std::vector<Field>& ours = fields();
  const std::vector<Field>& theirs = other.fields();
  for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
    if (ours[i] != theirs[i]) {
      return concat("field ", i, " is ", describe(ours[i]), ", not ", describe(theirs[i]));
    }
  }
  if (ours.size() != theirs.size()) {
    return concat("there are ", ours.size(), " fields, not ", theirs.size());
  }
  if (key != other.key) {
    return concat("the key is '", key_field().name, "', not '", other.key_field().name, "'");
  }
  if (id != other.id) return concat("the id is ", id_name_of(*this), ", not ", id_name_of(other));
  return "";
}

void KeyedSchema::encode(ByteWriter& out) const {
  out.varint(fields().size());
  for (const Field& field : fields()) {
    out.text(field.name);
    out.varint(static_cast<uint64_t>(field.type));
    out.text(field.unit);
  }
  out.text(key_field().name);
  out.text(id ? std::string_view(id_field()->name) : "");
}

KeyedSchema KeyedSchema::decode(ByteReader& in) {
  try {
    Schema schema;
    for (size_t left = in.count(3); left > 0; --left) {
      const std::string_view name = in.text();
      const auto type = static_cast<riffle_type>(in.varint32());
      schema.add(name, type, in.text());
    }
    const std::string_view key_name = in.text();
    return choose(std::move(schema), key_name, in.text());
  } catch (const Error& error) {
    malformed(error.what());
  }
}

}  // namespace riffle
