// DuckDB's C API, and the Parquet file that it writes from a trace. Field i is the column "ci".
#pragma once

#include <duckdb.h>

#include <memory>
#include <string>

#include "bench/harness/trace.h"

namespace riffle::bench {

// One of DuckDB's handles, which its release function takes by address.
template <typename T, auto Release>
struct Owned {
  Owned() = default;
  explicit Owned(T made) : value(made) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Release(&value); }

  T value{};
};
using Chunk = Owned<duckdb_data_chunk, duckdb_destroy_data_chunk>;
using Result = Owned<duckdb_result, duckdb_destroy_result>;

inline void expect_success(duckdb_state state, const char* action) {
  if (state != DuckDBSuccess) fail(RIFFLE_IO_ERROR, "DuckDB cannot ", action);
}

class Session {
 public:
  Session() {
    expect_success(duckdb_open(nullptr, &database_.value), "start");
    expect_success(duckdb_connect(database_.value, &connection_.value), "connect");
    run("SET autoinstall_known_extensions = false");
    run("SET parquet_metadata_cache = true");
  }

  duckdb_connection connection() const { return connection_.value; }

  std::unique_ptr<Result> run(const std::string& sql) const {
    auto result = std::make_unique<Result>();
    if (duckdb_query(connection(), sql.c_str(), &result->value) != DuckDBSuccess) {
      fail(RIFFLE_IO_ERROR, "DuckDB: ", duckdb_result_error(&result->value));
    }
    return result;
  }

 private:
  Owned<duckdb_database, duckdb_close> database_;
  Owned<duckdb_connection, duckdb_disconnect> connection_;
};

const char* sql_type(riffle_type type);
std::string sql_text(std::string_view text);

// The file that write_parquet() left in a directory, as a table.
std::string parquet_table(const std::string& directory);

void write_parquet(const Trace& trace, bool sorted, const std::string& directory);

}  // namespace riffle::bench
