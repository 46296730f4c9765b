// DuckDB on one Parquet file that it has sorted by the key, through its C API. Field i is the
// column "ci".
#include <duckdb.h>
#include <utime.h>

#include <ctime>

#include "bench/read/contender.h"

namespace riffle::bench {
namespace {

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

void expect_success(duckdb_state state, const char* action) {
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

std::string parquet_in(const std::string& directory) { return directory + "/sorted.parquet"; }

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

void write_parquet(const Trace& trace, const std::string& directory) {
  const Session session;
  load_table(session, trace);
  const std::string file = parquet_in(directory);
  // Sorting by the bare column would turn its -0 into +0.
  session.run("COPY (FROM records ORDER BY c" + std::to_string(trace.schema().key) + " + 0) TO " +
              sql_text(file) + " (FORMAT parquet, COMPRESSION uncompressed)");
  // DuckDB does not trust what it has cached of a file that changed in the last few seconds.
  const utimbuf an_hour_ago{time(nullptr) - 3600, time(nullptr) - 3600};
  utime(file.c_str(), &an_hour_ago);
}

// The bytes of a vector of BLOBs, one after another.
Buffer join_blobs(const void* vector, size_t count) {
  Buffer bytes;
  for (const duckdb_string_t& blob :
       std::span(static_cast<const duckdb_string_t*>(vector), count)) {
    const char* first =
        duckdb_string_is_inlined(blob) ? blob.value.inlined.inlined : blob.value.pointer.ptr;
    bytes.insert(bytes.end(), first, first + blob.value.inlined.length);
  }
  return bytes;
}

class DuckDbReader : public ReadContender {
 public:
  explicit DuckDbReader(const ReadSetting& setting)
      : ReadContender(setting, setting.derived("duckdb", [&setting](const std::string& path) {
          write_parquet(setting.trace, path);
        })) {}

  void open() override { session_.emplace(); }

  uint64_t count(KeyRange keys) override {
    return duckdb_value_uint64(&select("count(*)", keys)->value, 0, 0);
  }

  Digest fetch(KeyRange keys, Delivery delivery) override {
    const std::unique_ptr<Result> result = select("*", keys);
    // The whole result is in memory by now, as columns.
    if (delivery == Delivery::counted) return {duckdb_row_count(&result->value), 0};
    Digest digest;
    for (size_t i = 0; i < duckdb_result_chunk_count(result->value); ++i) {
      add_chunk(Chunk(duckdb_result_get_chunk(result->value, i)), digest);
    }
    return digest;
  }

  void describe(Sample& sample) const override {
    sample.label("version", duckdb_library_version());
  }

 private:
  std::unique_ptr<Result> select(const char* what, KeyRange keys) const {
    const auto bound = [this](Key key) {
      return concat(sql_text(key_text(schema_, key)), "::", sql_type(schema_.key_field().type));
    };
    return session_->run(concat("SELECT ", what, " FROM read_parquet(",
                                sql_text(parquet_in(path())), ") WHERE c", schema_.key, " BETWEEN ",
                                bound(keys.low), " AND ", bound(keys.high)));
  }

  void add_chunk(const Chunk& chunk, Digest& digest) const {
    const size_t count = duckdb_data_chunk_get_size(chunk.value);
    std::vector<Buffer> blobs;
    std::vector<const uint8_t*> columns;
    for (const Field& field : schema_.fields()) {
      const void* values =
          duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk.value, columns.size()));
      if (is_bytes(field.type)) values = blobs.emplace_back(join_blobs(values, count)).data();
      columns.push_back(static_cast<const uint8_t*>(values));
    }
    digest.add_columns(schema_, columns, count, Delivery::checksummed);
  }

  std::optional<Session> session_;
};

}  // namespace

ReadRoster read_roster() {
  ReadRoster roster;
  roster.add<DuckDbReader>("duckdb");
  return roster;
}

}  // namespace riffle::bench
