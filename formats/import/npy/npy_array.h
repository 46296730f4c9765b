// One NumPy .npy file as a table: a structured array's fields, or a plain array's columns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/import/common/binary_file.h"
#include "formats/import/common/input_schema.h"
#include "formats/import/common/share.h"

namespace riffle::importing {

inline constexpr std::string_view kNpySignature = "\x93NUMPY";

struct NpyColumn {
  Field field;  // with its offset in a row of the file
  bool swapped = false;

  auto members() { return std::tie(field, swapped); }
};

struct NpyArray {
  // Reads the header, and checks it against the size of the file.
  static NpyArray inspect(const std::string& path);

  // Gives rows of `row_size` bytes in this machine's byte order.
  void read(const BinaryFile& file, Interval part, std::vector<std::byte>& to) const;

  std::vector<NpyColumn> columns;
  bool is_structured = false;
  bool by_columns = false;  // Fortran order
  uint64_t rows = 0;
  uint64_t row_size = 0;
  uint64_t data_offset = 0;

  auto members() {
    return std::tie(columns, is_structured, by_columns, rows, row_size, data_offset);
  }
};

}  // namespace riffle::importing
