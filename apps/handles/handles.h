// The C read API for C++ programs: handles that release themselves, and failures as riffle::Error.
// For a call with no method here, write check(riffle_query_limit(query.get(), 10)).
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/base/error.h"
#include "formats/schema/field_type.h"
#include "riffle/read.h"

namespace riffle::api {

inline void check(riffle_status status) {
  if (status != RIFFLE_OK) throw Error(status, riffle_last_error());
}

template <typename T, void (*Release)(T*)>
class Handle {
 public:
  explicit Handle(T* owned) : handle_(owned, Release) {}
  T* get() const { return handle_.get(); }

 private:
  std::unique_ptr<T, void (*)(T*)> handle_;
};

// Calls a function that gives its result through its last argument.
template <typename Result, typename Function, typename... Arguments>
Result result_of(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

struct Field {
  std::string name;
  riffle_type type = 0;
  std::string unit;
};

inline std::vector<Field> fields_of(const riffle_schema* schema) {
  std::vector<Field> fields(result_of<size_t>(riffle_schema_field_count, schema));
  for (size_t i = 0; i < fields.size(); ++i) {
    const char* name = nullptr;
    const char* unit = nullptr;
    check(riffle_schema_field(schema, i, &name, &fields[i].type, &unit));
    fields[i].name = name;
    fields[i].unit = unit;
  }
  return fields;
}

class Options : public Handle<riffle_options, riffle_options_destroy> {
 public:
  Options() : Handle(result_of<riffle_options*>(riffle_options_create)) {}

  Options& set(const std::string& name, const std::string& value) {
    check(riffle_options_set(get(), name.c_str(), value.c_str()));
    return *this;
  }
};

// One of the Values. It, and the views that Values returns, last as long as the Values.
struct Value {
  riffle_type type = 0;
  const void* data = nullptr;
  size_t count = 0;

  Value part(size_t first, size_t length) const {
    return {type, static_cast<const char*>(data) + first * type_size(type), length};
  }
};

class Values : public Handle<riffle_values, riffle_values_destroy> {
 public:
  using Handle::Handle;

  std::vector<std::string> names() const {
    std::vector<std::string> all(result_of<size_t>(riffle_values_count, get()));
    for (size_t i = 0; i < all.size(); ++i) {
      all[i] = result_of<const char*>(riffle_values_name, get(), i);
    }
    return all;
  }

  bool has(const char* name) const {
    return riffle_values_get(get(), name, nullptr, nullptr, nullptr) == RIFFLE_OK;
  }

  Value value(const char* name) const {
    Value found;
    check(riffle_values_get(get(), name, &found.type, &found.data, &found.count));
    return found;
  }

  std::string text(const char* name) const {
    return result_of<const char*>(riffle_values_text, get(), name);
  }
  int64_t i64(const char* name) const { return result_of<int64_t>(riffle_values_i64, get(), name); }
  uint64_t u64(const char* name) const {
    return result_of<uint64_t>(riffle_values_u64, get(), name);
  }
  double f64(const char* name) const { return result_of<double>(riffle_values_f64, get(), name); }

  // Numbers of any type, converted to T.
  template <typename T>
  std::vector<T> numbers(const char* name) const {
    const Value found = value(name);
    return visit_numeric(found.type, [&found]<typename Stored>(Stored) {
      const auto* first = static_cast<const Stored*>(found.data);
      return std::vector<T>(first, first + found.count);
    });
  }
};

// Calls a function whose last argument receives riffle_values.
template <typename Function, typename... Arguments>
Values values_of(Function function, Arguments... arguments) {
  return Values(result_of<riffle_values*>(function, arguments...));
}

class Cursor : public Handle<riffle_cursor, riffle_cursor_close> {
 public:
  using Handle::Handle;

  std::vector<Field> fields() const {
    return fields_of(result_of<const riffle_schema*>(riffle_cursor_schema, get()));
  }

  // The number of rows in the next batch: 0 at the end.
  size_t next() { return result_of<size_t>(riffle_cursor_next, get()); }

  template <typename T = void>
  const T* column(size_t index) const {
    return static_cast<const T*>(result_of<const void*>(riffle_cursor_column, get(), index));
  }
};

class Dataset : public Handle<riffle_dataset, riffle_dataset_close> {
 public:
  explicit Dataset(const std::string& path, const Options& options = Options())
      : Handle(result_of<riffle_dataset*>(riffle_dataset_open, path.c_str(), options.get())) {}

  const riffle_schema* schema() const {
    return result_of<const riffle_schema*>(riffle_dataset_schema, get());
  }
  std::vector<Field> fields() const { return fields_of(schema()); }
  Field field(const std::string& name) const {
    return fields()[result_of<size_t>(riffle_schema_find, schema(), name.c_str())];
  }

  Values info() const { return values_of(riffle_dataset_info, get()); }
  Values attributes() const { return values_of(riffle_dataset_attributes, get()); }
  Values stats() const { return values_of(riffle_dataset_stats, get()); }
  Values step_info(int64_t step) const { return values_of(riffle_step_info, get(), step); }
  Values step_attributes(int64_t step) const {
    return values_of(riffle_step_attributes, get(), step);
  }
};

class Query : public Handle<riffle_query, riffle_query_destroy> {
 public:
  explicit Query(const Dataset& dataset)
      : Handle(result_of<riffle_query*>(riffle_query_create, dataset.get())) {}

  void steps(const std::string& chosen) { check(riffle_query_steps(get(), chosen.c_str())); }
  void step(int64_t number) { check(riffle_query_step(get(), number)); }
  void range(const std::string& keys) { check(riffle_query_range(get(), keys.c_str())); }
  void where(const std::string& test) { check(riffle_query_where(get(), test.c_str())); }

  void define(const std::string& name, const std::string& expression) {
    check(riffle_query_define(get(), name.c_str(), expression.c_str()));
  }
  void sample(double share, uint64_t seed) { check(riffle_query_sample(get(), share, seed)); }
  void fields(std::span<const std::string> names) {
    check(riffle_query_fields(get(), c_strings(names).data(), names.size()));
  }

  uint64_t count() { return result_of<uint64_t>(riffle_query_count, get()); }
  Cursor rows() { return run(riffle_query_rows); }
  Cursor top(uint64_t k, bool lowest = false) { return run(riffle_query_top, k, lowest ? 1 : 0); }
  Cursor top_by(const std::string& by, uint64_t k, bool lowest = false) {
    return run(riffle_query_top_by, by.c_str(), k, lowest ? 1 : 0);
  }
  Cursor quantiles(std::span<const double> fractions, const Options& options = {}) {
    return run(riffle_query_quantiles_with, fractions.data(), fractions.size(), options.get());
  }
  // With RIFFLE_I64, the IDs are the bits of signed numbers.
  Cursor track(std::span<const uint64_t> ids, riffle_type id_type = RIFFLE_U64) {
    return run(riffle_query_track, id_type, ids.data(), ids.size());
  }
  Values histogram(const Options& options) {
    return values_of(riffle_query_histogram, get(), options.get());
  }
  // These two give the cursor of the counts, and add those of the axes' edges to `edges`.
  Cursor histogram_rows(const Options& options, std::vector<Cursor>& edges) {
    riffle_cursor* made = nullptr;
    Cursor counts = run(riffle_query_histogram_rows, options.get(), &made);
    edges.emplace_back(made);
    return counts;
  }
  Cursor grid(std::span<const Options> axes, const Options& options, std::vector<Cursor>& edges) {
    std::vector<const riffle_options*> pointers;
    pointers.reserve(axes.size());
    for (const Options& axis : axes) pointers.push_back(axis.get());
    std::vector<riffle_cursor*> made(axes.size());
    Cursor counts =
        run(riffle_query_grid, pointers.data(), axes.size(), options.get(), made.data());
    for (riffle_cursor* cursor : made) edges.emplace_back(cursor);
    return counts;
  }
  Cursor moments(std::span<const std::string> names, const Options& options = {}) {
    return run(riffle_query_moments, c_strings(names).data(), names.size(), options.get());
  }
  Values stats() const { return values_of(riffle_query_stats, get()); }

 private:
  static std::vector<const char*> c_strings(std::span<const std::string> names) {
    std::vector<const char*> pointers;
    pointers.reserve(names.size());
    for (const std::string& name : names) pointers.push_back(name.c_str());
    return pointers;
  }

  template <typename Function, typename... Arguments>
  Cursor run(Function function, Arguments... arguments) {
    return Cursor(result_of<riffle_cursor*>(function, get(), arguments...));
  }
};

}  // namespace riffle::api
