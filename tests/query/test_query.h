// Asks a dataset through the C API, and works out the right answer by brute force.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <functional>

#include "riffle/read.h"
#include "tests/query/test_dataset.h"

namespace riffle::test {

// The bytes of a row's columns: by default the step, and then the whole record.
using Row = std::string;
using Rows = std::vector<Row>;

// Throws an Error for a failure.
void check(riffle_status status);

using Settings = std::initializer_list<std::pair<const char*, const char*>>;
using DatasetHandle = std::shared_ptr<riffle_dataset>;
DatasetHandle open_dataset(const std::string& path, Settings settings = {});

inline size_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

// Sets TMPDIR while it lives.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const std::string& path) {
    if (const char* usual = std::getenv("TMPDIR")) before_ = usual;
    setenv("TMPDIR", path.c_str(), 1);
  }
  ~TemporaryDirectory() { setenv("TMPDIR", before_.c_str(), 1); }

 private:
  std::string before_ = "/tmp";
};

// Reads a cursor to its end, and closes it.
Rows drain(riffle_cursor* cursor);

class TestQuery {
 public:
  explicit TestQuery(const DatasetHandle& dataset);

  operator riffle_query*() const { return query_.get(); }
  Rows rows() const;
  Rows top(uint64_t k, bool lowest) const;
  uint64_t count() const;
  uint64_t stat(const char* name) const;
  std::string text(const char* name) const;

 private:
  std::shared_ptr<riffle_values> stats() const;

  std::shared_ptr<riffle_query> query_;
};

// A row with the default columns, whose numbers it reads without the library's key order.
class RowView {
 public:
  RowView(const KeyedSchema& schema, const Row& row) : schema_(schema), row_(row) {}

  int64_t step() const { return load<int64_t>(row_.data()); }
  long double key() const { return number(schema_.key_field()); }
  long double operator[](std::string_view name) const { return number(field(name)); }
  std::string bytes(std::string_view name) const;

 private:
  const Field& field(std::string_view name) const;
  long double number(const Field& field) const;

  const KeyedSchema& schema_;
  const Row& row_;
};

// The rows that `keep` accepts, by step and then key, NaN last.
Rows model_rows(const TestDataset& dataset, const std::function<bool(const RowView&)>& keep = {});

// Whether they are the same rows in any order.
bool same_set(Rows a, Rows b);
// Whether they have the same step and key, row by row. Equal keys may come in any order.
bool same_keys(const KeyedSchema& schema, const Rows& a, const Rows& b);
inline bool same_in_key_order(const KeyedSchema& schema, const Rows& a, const Rows& b) {
  return same_keys(schema, a, b) && same_set(a, b);
}

}  // namespace riffle::test
