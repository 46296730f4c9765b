// DuckDB on one Parquet file: sorted by the key, or a plain dump.
#include <cmath>

#include "bench/read/contender.h"
#include "bench/rivals/duckdb_store.h"

namespace riffle::bench {
namespace {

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
  DuckDbReader(const ReadSetting& setting, const char* name, bool sorted)
      : ReadContender(setting, setting.derived(name, [&](const std::string& path) {
          write_parquet(setting.trace, sorted, path);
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

  bool analyses() const override { return true; }

  Totals analyse(const Analysis& analysis) override {
    const std::vector<Extent>& extents = analysis.extents;
    const std::string table = concat(" FROM ", parquet_table(path()));
    const auto bin = [](const std::string& value, const Extent& extent, size_t bins) {
      return concat("floor((", value, " - ", real(extent.low), ") * ",
                    real(extent.bins_per_unit(bins)), ")");
    };
    if (analysis.kind == AnalysisKind::expression) {
      // The extent holds every record, so DuckDB is spared a filter.
      const auto squared = [&](const char* axis) {
        return concat(column(axis), "::DOUBLE * ", column(axis), "::DOUBLE");
      };
      const std::string radius =
          concat("sqrt(", squared("x"), " + ", squared("y"), " + ", squared("z"), ")");
      return total_cells(bin(radius, extents[0], kSpectrumBins), "count(*)", kSpectrumBins, table);
    }
    const std::string source = concat(table, " WHERE ", within(extents));
    const std::string weight = concat("sum(", column("w"), ")");
    if (analysis.kind == AnalysisKind::spectrum) {
      const auto& [key, low, high] = extents[0];
      const Extent logs{key, std::log(low), std::log(high)};
      return total_cells(bin(concat("ln(", column(key), ")"), logs, kSpectrumBins), weight,
                         kSpectrumBins, source);
    }
    if (analysis.kind == AnalysisKind::phase_space) {
      const auto axis = [&](const Extent& extent) {
        return bin(column(extent.field), extent, kPhaseBins);
      };
      return total_cells(concat(axis(extents[0]), " * ", kPhaseBins, " + ", axis(extents[1])),
                         weight, kPhaseBins * kPhaseBins, source);
    }
    const std::string w = concat(column("w"), "::DOUBLE"), ux = column("ux");
    const std::string sums =
        concat("sum(", w, "), sum(", w, " * ", ux, "), sum(", w, " * ", ux, " * ", ux, ")");
    const bool counts = analysis.kind != AnalysisKind::moments;
    const auto result = session_->run(concat("SELECT ", counts ? "count(*)" : sums, source));
    const auto value = [&result](idx_t i) { return duckdb_value_double(&result->value, i, 0); };
    return counts ? Totals{value(0)} : moments_of(value(0), value(1), value(2));
  }

  void describe(Sample& sample) const override {
    sample.label("version", duckdb_library_version());
  }

 private:
  std::unique_ptr<Result> select(const char* what, KeyRange keys) const {
    const auto bound = [this](Key key) {
      return concat(sql_text(key_text(schema_, key)), "::", sql_type(schema_.key_field().type));
    };
    return session_->run(concat("SELECT ", what, " FROM ", parquet_table(path()), " WHERE c",
                                schema_.key, " BETWEEN ", bound(keys.low), " AND ",
                                bound(keys.high)));
  }

  std::string column(const std::string& field) const {
    return concat('c', schema_.index_of(field));
  }

  static std::string real(double value) { return concat('\'', value, "'::DOUBLE"); }

  // Bounds that are f32 are given as such, which lets DuckDB use the file's statistics.
  std::string within(std::span<const Extent> extents) const {
    const auto bound = [](double value) {
      return value == static_cast<float>(value) ? concat(real(value), "::FLOAT") : real(value);
    };
    std::string test = "true";
    for (const auto& [field, low, high] : extents) {
      test += concat(" AND ", column(field), " >= ", bound(low), " AND ", column(field), " < ",
                     bound(high));
    }
    return test;
  }

  // Small unsigned numbers get DuckDB's fastest grouping.
  Totals total_cells(const std::string& cell, const std::string& total, size_t cells,
                     const std::string& source) const {
    const std::unique_ptr<Result> result =
        session_->run(concat("SELECT (", cell, ")::USMALLINT, ", total, source, " GROUP BY 1"));
    Totals totals(cells);
    for (idx_t row = 0; row < duckdb_row_count(&result->value); ++row) {
      totals.at(duckdb_value_uint64(&result->value, 0, row)) =
          duckdb_value_double(&result->value, 1, row);
    }
    return totals;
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
  roster.add<DuckDbReader>("duckdb", "duckdb", true);
  roster.add<DuckDbReader>("duckdb-dump", "duckdb-dump", false);
  return roster;
}

}  // namespace riffle::bench
