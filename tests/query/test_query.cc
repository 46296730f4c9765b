#include "tests/query/test_query.h"

#include <algorithm>
#include <cmath>

namespace riffle::test {

void check(riffle_status status) {
  if (status != RIFFLE_OK) throw Error(status, riffle_last_error());
}

DatasetHandle open_dataset(const std::string& path, Settings settings) {
  riffle_options* options = nullptr;
  check(riffle_options_create(&options));
  const std::shared_ptr<riffle_options> owner(options, riffle_options_destroy);
  for (const auto& [name, value] : settings) check(riffle_options_set(options, name, value));
  riffle_dataset* dataset = nullptr;
  check(riffle_dataset_open(path.c_str(), options, &dataset));
  return {dataset, riffle_dataset_close};
}

Rows drain(riffle_cursor* cursor) {
  const std::shared_ptr<riffle_cursor> owner(cursor, riffle_cursor_close);
  const riffle_schema* schema = nullptr;
  size_t columns = 0;
  check(riffle_cursor_schema(cursor, &schema));
  check(riffle_schema_field_count(schema, &columns));
  Rows rows;
  for (size_t count = 0; check(riffle_cursor_next(cursor, &count)), count > 0;) {
    const size_t first = rows.size();
    rows.resize(first + count);
    for (size_t column = 0; column < columns; ++column) {
      riffle_type type = 0;
      const void* data = nullptr;
      check(riffle_schema_field(schema, column, nullptr, &type, nullptr));
      check(riffle_cursor_column(cursor, column, &data));
      const size_t size = type_size(type);
      for (size_t i = 0; i < count; ++i) {
        rows[first + i].append(static_cast<const char*>(data) + i * size, size);
      }
    }
  }
  return rows;
}

TestQuery::TestQuery(const DatasetHandle& dataset) {
  riffle_query* query = nullptr;
  check(riffle_query_create(dataset.get(), &query));
  query_.reset(query, riffle_query_destroy);
}

Rows TestQuery::rows() const {
  riffle_cursor* cursor = nullptr;
  check(riffle_query_rows(*this, &cursor));
  return drain(cursor);
}

Rows TestQuery::top(uint64_t k, bool lowest) const {
  riffle_cursor* cursor = nullptr;
  check(riffle_query_top(*this, k, lowest, &cursor));
  return drain(cursor);
}

uint64_t TestQuery::count() const {
  uint64_t count = 0;
  check(riffle_query_count(*this, &count));
  return count;
}

std::shared_ptr<riffle_values> TestQuery::stats() const {
  riffle_values* stats = nullptr;
  check(riffle_query_stats(*this, &stats));
  return {stats, riffle_values_destroy};
}

uint64_t TestQuery::stat(const char* name) const {
  uint64_t number = 0;
  check(riffle_values_u64(stats().get(), name, &number));
  return number;
}

std::string TestQuery::text(const char* name) const {
  const auto all = stats();
  const char* text = nullptr;
  check(riffle_values_text(all.get(), name, &text));
  return text;
}

const Field& RowView::field(std::string_view name) const {
  return schema_.fields()[schema_.index_of(name)];
}

long double RowView::number(const Field& field) const {
  const char* value = &row_[sizeof(int64_t) + field.offset];
  return visit_numeric(field.type, [=]<typename T>(T) -> long double { return load<T>(value); });
}

std::string RowView::bytes(std::string_view name) const {
  return row_.substr(sizeof(int64_t) + field(name).offset, field(name).size());
}

namespace {

auto sort_key(const RowView& row) {
  const long double key = row.key();
  return std::tuple(row.step(), std::isnan(key), std::isnan(key) ? 0 : key);
}

}  // namespace

Rows model_rows(const TestDataset& dataset, const std::function<bool(const RowView&)>& keep) {
  const KeyedSchema& schema = dataset.schema();
  std::multimap<std::tuple<int64_t, bool, long double>, Row> sorted;
  for (const auto& [step, records] : dataset.steps()) {
    for (size_t at = 0; at < records.size(); at += schema.record_size()) {
      Row row(reinterpret_cast<const char*>(&step), sizeof(step));
      row.append(reinterpret_cast<const char*>(&records[at]), schema.record_size());
      if (!keep || keep({schema, row})) sorted.emplace(sort_key({schema, row}), row);
    }
  }
  Rows rows;
  for (auto& [key, row] : sorted) rows.push_back(std::move(row));
  return rows;
}

bool same_set(Rows a, Rows b) {
  std::sort(a.begin(), a.end());
  std::sort(b.begin(), b.end());
  return a == b;
}

bool same_keys(const KeyedSchema& schema, const Rows& a, const Rows& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](const Row& left, const Row& right) {
    return sort_key({schema, left}) == sort_key({schema, right});
  });
}

}  // namespace riffle::test
