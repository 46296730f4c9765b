#include "formats/import/npy/npy_array.h"

#include <algorithm>

#include "formats/base/words.h"
#include "formats/import/common/conversion.h"
#include "formats/import/npy/python_literal.h"

namespace riffle::importing {
namespace {

using Kind = PythonLiteral::Kind;

constexpr uint64_t kLongestHeader = uint64_t{1} << 20;
// A row that `riffle` exports holds a step as well as a record, which may be of the largest size.
constexpr size_t kMostColumns = RIFFLE_MAX_FIELDS + 1;
constexpr uint64_t kLongestRow = 2 * RIFFLE_MAX_RECORD_SIZE;

std::vector<uint64_t> parse_shape(const PythonLiteral& shape) {
  std::vector<uint64_t> lengths;
  for (const PythonLiteral& item : shape.items) {
    // Python 2 wrote long integers as 10L.
    const auto length = parse_number<uint64_t>(item.text.substr(0, item.text.find('L')));
    if (!length) fail(RIFFLE_DAMAGED, "its header has the length ", in_quotes(item.text));
    lengths.push_back(*length);
  }
  return lengths;
}

// 0 if Riffle has no such type.
riffle_type field_type(char family, uint64_t size) {
  if (size == 0 || size > RIFFLE_MAX_RECORD_SIZE) return 0;
  if (family == 'S' || family == 'V') return RIFFLE_BYTES(size);
  for (riffle_type type = RIFFLE_I8; type <= RIFFLE_F64; ++type) {
    const char own = is_float(type) ? 'f' : is_unsigned(type) ? 'u' : 'i';
    if (own == (family == 'b' ? 'u' : family) && type_size(type) == size) return type;
  }
  return 0;
}

void add_column(NpyArray& array, std::string name, const std::string& code) {
  const bool has_order = code.size() > 2 && code.find_first_of("<>|=") == 0;
  const uint64_t size = has_order ? parse_number<uint64_t>(code.substr(2)).value_or(0) : 0;
  const riffle_type type = has_order ? field_type(code[1], size) : 0;
  if (type == 0) {
    fail(RIFFLE_DAMAGED, in_quotes(name), " has the type ", in_quotes(code),
         ", which Riffle lacks; ",
         "convert it with astype to an integer, float32, float64 or bytes ('S')");
  }
  if (array.columns.size() == kMostColumns || array.row_size + size > kLongestRow) {
    fail(RIFFLE_DAMAGED, "its rows are too long: a record has at most ", RIFFLE_MAX_FIELDS,
         " fields and ", RIFFLE_MAX_RECORD_SIZE, " bytes; the array needs a row for each particle");
  }
  const auto is_taken = [&](const NpyColumn& column) { return column.field.name == name; };
  // The padding of an aligned type has no name.
  if (!name.empty()) {
    while (std::ranges::any_of(array.columns, is_taken)) name += '_';
    array.columns.push_back(
        {{std::move(name), type, {}, array.row_size}, code[0] == '>' && is_numeric(type)});
  }
  array.row_size += size;
}

void add_type(NpyArray& array, const std::string& name, const PythonLiteral& type);

// A huge shape cannot loop for long: each element lengthens the row, and add_column() limits that.
void add_elements(NpyArray& array, const std::string& name, const PythonLiteral& type,
                  std::span<const uint64_t> shape) {
  if (shape.empty()) return add_type(array, name, type);
  if (shape[0] == 0) fail(RIFFLE_DAMAGED, in_quotes(name), " has no elements; leave it out");
  for (uint64_t i = 0; i < shape[0]; ++i) {
    add_elements(array, concat(name, "_", i), type, shape.subspan(1));
  }
}

// A type is a code such as "<f8", or a list of (name, type) and (name, type, shape).
void add_type(NpyArray& array, const std::string& name, const PythonLiteral& type) {
  if (type.items.empty()) return add_column(array, name, type.text);
  for (const PythonLiteral& field : type.items) {
    if (field.items.size() < 2) fail(RIFFLE_DAMAGED, "its header has a field without a type");
    // A field with a title has (title, name) in place of its name.
    const PythonLiteral& label = field.items[0];
    const std::string& own = label.items.empty() ? label.text : label.items.back().text;
    const auto shape = parse_shape(field.items.size() > 2 ? field.items[2] : PythonLiteral());
    const std::string whole = name.empty() || own.empty() ? own : concat(name, "_", own);
    if (whole.size() + shape.size() > RIFFLE_MAX_NAME_LENGTH) {
      fail(RIFFLE_DAMAGED, "the name ", in_quotes(whole), " is too long");
    }
    add_elements(array, whole, field.items[1], shape);
  }
}

void describe(NpyArray& array, const PythonLiteral& header) {
  const PythonLiteral& type = header.at("descr");
  const std::vector<uint64_t> shape = parse_shape(header.at("shape"));
  array.is_structured = type.kind == Kind::kSequence;
  if (shape.empty() || shape.size() > (array.is_structured ? 1 : 2)) {
    fail(RIFFLE_DAMAGED, "its array has ", shape.size(),
         " dimensions; reshape it to have one row for each particle");
  }
  array.rows = shape[0];
  array.by_columns = shape.size() == 2 && header.at("fortran_order").text == "True";
  const char* name = array.is_structured ? "" : shape.size() == 1 ? "value" : "column";
  add_elements(array, name, type, std::span(shape).subspan(1));
  if (array.columns.empty()) fail(RIFFLE_DAMAGED, "its array has no named field");
}

}  // namespace

NpyArray NpyArray::inspect(const std::string& path) {
  const BinaryFile file(path);
  std::string start(kNpySignature.size() + 2, '\0');
  file.read(0, start.data(), start.size());
  const int version = static_cast<unsigned char>(start[kNpySignature.size()]);
  if (!start.starts_with(kNpySignature) || version < 1 || version > 3) {
    fail(RIFFLE_DAMAGED, path, " does not start as a .npy file of version 1, 2 or 3 does");
  }
  uint32_t length = 0;
  const size_t length_size = version == 1 ? 2 : 4;
  file.read(start.size(), &length, length_size);
  if (length > kLongestHeader) fail(RIFFLE_DAMAGED, path, " has a header of ", length, " bytes");
  std::string header(length, '\0');
  file.read(start.size() + length_size, header.data(), length);

  NpyArray array;
  array.data_offset = start.size() + length_size + length;
  try {
    describe(array, PythonLiteral::parse(header, version < 3));
  } catch (const Error& error) {
    fail(error.status(), path, ": ", error.what());
  }
  const uint64_t bytes = file.size() - array.data_offset;
  if (bytes / array.row_size < array.rows) {
    fail(RIFFLE_DAMAGED, path, " is cut off: it has room for ", bytes / array.row_size, " of its ",
         array.rows, " rows");
  }
  if (bytes > array.rows * array.row_size) {
    fail(RIFFLE_DAMAGED, path, " has ", bytes - array.rows * array.row_size, " bytes after its ",
         array.rows, " rows; if it holds several arrays, save each in a file of its own");
  }
  return array;
}

void NpyArray::read(const BinaryFile& file, Interval part, std::vector<std::byte>& to) const {
  to.resize(part.size() * row_size);
  if (!by_columns) file.read(data_offset + part.begin * row_size, to.data(), to.size());
  std::vector<std::byte> values;
  for (const auto& [field, swapped] : columns) {
    const size_t size = type_size(field.type);
    if (by_columns) {
      values.resize(part.size() * size);
      file.read(data_offset + field.offset * rows + part.begin * size, values.data(),
                values.size());
      scatter(values.data(), size, part.size(), to.data() + field.offset, row_size);
    }
    for (size_t i = 0; swapped && i < part.size(); ++i) {
      std::byte* value = &to[i * row_size + field.offset];
      std::reverse(value, value + size);
    }
  }
}

}  // namespace riffle::importing
