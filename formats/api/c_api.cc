// The functions of riffle.h.
#include <cstdio>
#include <utility>

#include "formats/api/c_boundary.h"
#include "formats/base/words.h"

using namespace riffle;

namespace {

// Fixed in size, so that reporting a failed allocation needs none.
thread_local std::array<char, 4096> last_error;

const Value& value_named(const riffle_values* values, const char* name) {
  const Values& all = required(values, "values")->values;
  if (const Value* value = all.find(required(name, "name"))) return *value;
  std::vector<std::string> names;
  for (const Value& value : all.all()) names.push_back(value.name);
  fail(RIFFLE_NOT_FOUND, "there is no value '", name, "'; ", suggest(name, names));
}

template <typename Number>
riffle_status get_number(const riffle_values* values, const char* name, Number* number) {
  return guarded([&] {
    const Value& value = value_named(values, name);
    if (!is_numeric(value.type) || value.count != 1) {
      fail(RIFFLE_INVALID_ARGUMENT, "the value '", name, "' is not a single number");
    }
    *required(number, "number") = visit_numeric(value.type, [&]<typename T>(T) {
      const T stored = load<T>(value.storage.data());
      bool fits = std::is_floating_point_v<Number>;
      if constexpr (std::is_integral_v<Number> && std::is_integral_v<T>) {
        fits = std::in_range<Number>(stored);
      }
      if (!fits) {
        fail(RIFFLE_INVALID_ARGUMENT, "the value '", name, "' (", type_name(value.type), " ",
             stored, ") cannot be read as ", type_name(type_of<Number>()));
      }
      return static_cast<Number>(stored);
    });
  });
}

template <typename T>
const T& element(const std::vector<T>& list, size_t index) {
  if (index < list.size()) return list[index];
  fail(RIFFLE_INVALID_ARGUMENT, "index ", index, " is out of range; the count is ", list.size());
}

}  // namespace

#define RIFFLE_QUOTE(text) #text
#define RIFFLE_DOTTED(a, b, c) RIFFLE_QUOTE(a) "." RIFFLE_QUOTE(b) "." RIFFLE_QUOTE(c)

const char* riffle_version() {
  return RIFFLE_DOTTED(RIFFLE_VERSION_MAJOR, RIFFLE_VERSION_MINOR, RIFFLE_VERSION_PATCH);
}

const char* riffle_status_name(riffle_status status) {
  static constexpr std::array kNames = {
      "ok",        "invalid argument", "not found",    "exists",        "I/O error",    "no space",
      "no memory", "damaged",          "newer format", "stale",         "out of order", "mismatch",
      "displaced", "MPI error",        "cancelled",    "internal error"};
  static_assert(kNames.size() == RIFFLE_INTERNAL_ERROR + 1);
  return status >= 0 && status <= RIFFLE_INTERNAL_ERROR ? kNames[status] : "unknown status";
}

const char* riffle_last_error() { return last_error.data(); }

void riffle_set_last_error(const char* message) {
  const size_t size = message == nullptr ? 0 : strnlen(message, last_error.size() - 1);
  if (size > 0) std::memmove(last_error.data(), message, size);
  last_error[size] = '\0';
}

size_t riffle_type_size(riffle_type type) { return type_size(type); }

riffle_status riffle_type_parse(const char* name, riffle_type* type) {
  return guarded([&] { *required(type, "type") = parse_type(required(name, "name")); });
}

riffle_status riffle_type_name(riffle_type type, char* name) {
  return guarded([&] {
    if (type_size(type) == 0) fail(RIFFLE_INVALID_ARGUMENT, type, " is not a type");
    std::snprintf(required(name, "name"), RIFFLE_TYPE_NAME_SIZE, "%s", type_name(type).c_str());
  });
}

riffle_status riffle_schema_create(riffle_schema** schema) {
  return guarded([&] {
    riffle_schema*& handle = cleared(schema, "schema");
    handle = new riffle_schema;
  });
}

void riffle_schema_destroy(riffle_schema* schema) { delete schema; }

riffle_status riffle_schema_add(riffle_schema* schema, const char* name, riffle_type type,
                                const char* unit) {
  return guarded([&] {
    required(schema, "schema")->schema.add(required(name, "name"), type, unit ? unit : "");
  });
}

riffle_status riffle_schema_field_count(const riffle_schema* schema, size_t* count) {
  return guarded(
      [&] { *required(count, "count") = required(schema, "schema")->schema.fields().size(); });
}

riffle_status riffle_schema_field(const riffle_schema* schema, size_t index, const char** name,
                                  riffle_type* type, const char** unit) {
  return guarded([&] {
    const Field& field = element(required(schema, "schema")->schema.fields(), index);
    give(name, field.name.c_str());
    give(type, field.type);
    give(unit, field.unit.c_str());
  });
}

riffle_status riffle_schema_find(const riffle_schema* schema, const char* name, size_t* index) {
  return guarded(
      [&] { give(index, required(schema, "schema")->schema.index_of(required(name, "name"))); });
}

riffle_status riffle_options_create(riffle_options** options) {
  return guarded([&] {
    riffle_options*& handle = cleared(options, "options");
    handle = new riffle_options;
  });
}

void riffle_options_destroy(riffle_options* options) { delete options; }

riffle_status riffle_options_set(riffle_options* options, const char* name, const char* value) {
  return guarded([&] {
    Options& all = required(options, "options")->options;
    required(name, "name");
    value == nullptr ? all.unset(name) : all.set(name, value);
  });
}

void riffle_values_destroy(riffle_values* values) { delete values; }

riffle_status riffle_values_count(const riffle_values* values, size_t* count) {
  return guarded(
      [&] { *required(count, "count") = required(values, "values")->values.all().size(); });
}

riffle_status riffle_values_name(const riffle_values* values, size_t index, const char** name) {
  return guarded([&] {
    *required(name, "name") = element(required(values, "values")->values.all(), index).name.c_str();
  });
}

riffle_status riffle_values_get(const riffle_values* values, const char* name, riffle_type* type,
                                const void** data, size_t* count) {
  return guarded([&] {
    const Value& value = value_named(values, name);
    give(type, value.type);
    give(data, value.storage.data());
    give(count, value.count);
  });
}

riffle_status riffle_values_text(const riffle_values* values, const char* name, const char** text) {
  return guarded([&] {
    const Value& value = value_named(values, name);
    if (value.type != RIFFLE_TEXT) {
      fail(RIFFLE_INVALID_ARGUMENT, "the value '", name, "' is not text");
    }
    *required(text, "text") = reinterpret_cast<const char*>(value.storage.data());
  });
}

riffle_status riffle_values_i64(const riffle_values* values, const char* name, int64_t* number) {
  return get_number(values, name, number);
}

riffle_status riffle_values_u64(const riffle_values* values, const char* name, uint64_t* number) {
  return get_number(values, name, number);
}

riffle_status riffle_values_f64(const riffle_values* values, const char* name, double* number) {
  return get_number(values, name, number);
}
