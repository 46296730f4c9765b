#include "formats/export/table_writer.h"

#include <algorithm>
#include <utility>

#include "formats/base/error.h"
#include "formats/base/words.h"
#include "formats/export/csv_writer.h"
#include "formats/export/h5part_writer.h"
#include "formats/export/npy_writer.h"
#include "formats/export/staged_file.h"

namespace riffle::exporting {
namespace {

// NumPy and HDF5 find a column by its name.
void refuse_repeats(const std::vector<Column>& columns, const std::string& path) {
  for (const Column& column : columns) {
    if (std::ranges::count(columns, column.name, &Column::name) > 1) {
      fail(RIFFLE_INVALID_ARGUMENT, path, " cannot hold two columns named '", column.name, "'");
    }
  }
}

class StagedTable : public TableWriter {
 public:
  StagedTable(const std::string& path, TableFormat format, std::vector<Column> columns,
              size_t threads)
      : file_(path) {
    if (format != TableFormat::kCsv) refuse_repeats(columns, path);
    OutputStream stream(file_.descriptor(), path);
    if (format == TableFormat::kCsv) {
      table_ = make_csv_writer(std::move(stream), columns, threads);
    } else if (format == TableFormat::kNpy) {
      table_ = make_npy_writer(std::move(stream), std::move(columns));
    } else {
#ifdef RIFFLE_EXPORT_HDF5
      table_ = make_h5part_writer(file_, std::move(columns));
#endif
    }
  }

  void write(std::span<const void* const> arrays, size_t rows) override {
    table_->write(arrays, rows);
  }

  void finish() override {
    table_->finish();
    file_.commit();
  }

 private:
  StagedFile file_;
  std::unique_ptr<TableWriter> table_;
};

}  // namespace

size_t find_column(const std::vector<Column>& columns, const std::string& name) {
  return std::ranges::find(columns, name, &Column::name) - columns.begin();
}

TableFormat table_format(const std::string& path) {
  const std::string name = lower_case(path);
  if (path == kStandardOutput || name.ends_with(".csv")) return TableFormat::kCsv;
  if (name.ends_with(".npy")) return TableFormat::kNpy;
  if (is_openpmd(path)) {
    fail(RIFFLE_INVALID_ARGUMENT, "'", path, "' would be openPMD, which holds the records of ",
         "query, top or track; end the name of this table with .csv, .npy or .h5part");
  }
  if (!is_h5part(path)) {
    fail(RIFFLE_INVALID_ARGUMENT, "cannot tell the format of '", path,
         "'; end the name with .csv, .npy or .h5part, or for records with .h5");
  }
#ifdef RIFFLE_EXPORT_HDF5
  return TableFormat::kH5Part;
#else
  fail_without_hdf5(path);
#endif
}

void fail_without_hdf5(const std::string& path) {
  fail(RIFFLE_INVALID_ARGUMENT, "this build has no HDF5, so it cannot write '", path,
       "'; use .csv or .npy, or install HDF5 and build again");
}

bool is_h5part(const std::string& path) { return lower_case(path).ends_with(".h5part"); }

bool is_openpmd(const std::string& path) { return lower_case(path).ends_with(".h5"); }

std::unique_ptr<TableWriter> open_table(const std::string& path, std::vector<Column> columns,
                                        size_t threads) {
  if (path == kStandardOutput) {
    return make_csv_writer(OutputStream::standard_output(), columns, threads);
  }
  return std::make_unique<StagedTable>(path, table_format(path), std::move(columns), threads);
}

}  // namespace riffle::exporting
