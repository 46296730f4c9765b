#include "bench/rivals/duckdb_store.h"

#include <utime.h>

namespace riffle::bench {
namespace {

std::string parquet_in(const std::string& directory) { return directory + "/step.parquet"; }

void fill_vector(duckdb_vector vector, const Field& field, Bytes records, size_t record_size) {
  auto* values = static_cast<uint8_t*>(duckdb_vector_get_data(vector));
  const size_t size = field.size();
  for (size_t row = 0; row < records.size() / record_size; ++row) {
    const uint8_t* value = &records[row * record_size + field.offset];
    if (is_numeric(field.type)) {
      std::memcpy(values + row * size, value, size);
    } else {
      duckdb_vector_assign_string_element_len(vector, row, reinterpret_cast<const char*>(value),
                                              size);
    }
  }
}

void load_table(const Session& session, const Trace& trace) {
  const std::vector<Field>& fields = trace.schema().fields();
  std::string columns;
  for (size_t i = 0; i < fields.size(); ++i) {
    columns += concat(i == 0 ? "c" : ", c", i, " ", sql_type(fields[i].type), " NOT NULL");
  }
  session.run("CREATE TABLE records (" + columns + ")");
  Owned<duckdb_appender, duckdb_appender_destroy> appender;
  expect_success(duckdb_appender_create(session.connection(), nullptr, "records", &appender.value),
                 "append");
  std::vector<duckdb_logical_type> types(fields.size());
  for (size_t i = 0; i < types.size(); ++i)
    types[i] = duckdb_appender_column_type(appender.value, i);
  const Chunk chunk(duckdb_create_data_chunk(types.data(), types.size()));
  for (duckdb_logical_type& type : types) duckdb_destroy_logical_type(&type);

  for (size_t first = 0; first < trace.count(); first += duckdb_vector_size()) {
    const size_t count = std::min<size_t>(duckdb_vector_size(), trace.count() - first);
    duckdb_data_chunk_reset(chunk.value);
    for (size_t i = 0; i < fields.size(); ++i) {
      fill_vector(duckdb_data_chunk_get_vector(chunk.value, i), fields[i],
                  trace.records(first, count), trace.schema().record_size());
    }
    duckdb_data_chunk_set_size(chunk.value, count);
    expect_success(duckdb_append_data_chunk(appender.value, chunk.value), "append");
  }
  expect_success(duckdb_appender_close(appender.value), "append");
}

}  // namespace

const char* sql_type(riffle_type type) {
  constexpr std::array kNames{"TINYINT",   "SMALLINT", "INTEGER", "BIGINT", "UTINYINT",
                              "USMALLINT", "UINTEGER", "UBIGINT", "FLOAT",  "DOUBLE"};
  return is_numeric(type) ? kNames[type - RIFFLE_I8] : "BLOB";
}

std::string sql_text(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted.append(letter == '\'' ? 2 : 1, letter);
  return quoted + "'";
}

std::string parquet_table(const std::string& directory) {
  return concat("read_parquet(", sql_text(parquet_in(directory)), ")");
}

void write_parquet(const Trace& trace, bool sorted, const std::string& directory) {
  const Session session;
  load_table(session, trace);
  const std::string file = parquet_in(directory);
  // Sorting by the bare column would turn its -0 into +0.
  const std::string order = sorted ? concat(" ORDER BY c", trace.schema().key, " + 0") : "";
  session.run(concat("COPY (FROM records", order, ") TO ", sql_text(file),
                     " (FORMAT parquet, COMPRESSION uncompressed)"));
  // DuckDB does not trust what it has cached of a file that changed in the last few seconds.
  const utimbuf an_hour_ago{time(nullptr) - 3600, time(nullptr) - 3600};
  utime(file.c_str(), &an_hour_ago);
}

}  // namespace riffle::bench
