// Rows out, as CSV, a NumPy array or H5Part. They are streamed, so memory does not grow with them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "riffle/riffle.h"

namespace riffle::exporting {

struct Column {
  std::string name;
  riffle_type type = 0;
  std::string unit;
  bool is_id = false;
};

// The first column of that name, or else the number of columns.
size_t find_column(const std::vector<Column>& columns, const std::string& name);

class TableWriter {
 public:
  virtual ~TableWriter() = default;

  // Takes an aligned array of `rows` values for each column.
  virtual void write(std::span<const void* const> arrays, size_t rows) = 0;

  // Without this, a file does not appear.
  virtual void finish() = 0;
};

enum class TableFormat { kCsv, kNpy, kH5Part };

// The path that means CSV on standard output.
constexpr const char* kStandardOutput = "-";

// By the path's ending. Throws for an unknown one, or one that this build cannot write.
TableFormat table_format(const std::string& path);

[[noreturn]] void fail_without_hdf5(const std::string& path);

// By the same ending, but for any path.
bool is_h5part(const std::string& path);

// Whether the path ends with .h5, which is for openpmd/openpmd_export.h rather than a table.
bool is_openpmd(const std::string& path);

// H5Part needs a column "step" that ascends, and uses "time" if it is there. A failure leaves the
// path as it was.
std::unique_ptr<TableWriter> open_table(const std::string& path, std::vector<Column> columns,
                                        size_t threads);

}  // namespace riffle::exporting
