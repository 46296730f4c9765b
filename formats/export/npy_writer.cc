#include "formats/export/npy_writer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/base/utf8.h"
#include "formats/schema/field_type.h"

namespace riffle::exporting {
namespace {

bool is_ascii(char c) { return (c & 0x80) == 0; }

// A name that is not UTF-8 is taken for Latin-1.
std::string python_string(const std::string& name) {
  const bool is_utf8 = is_plain_text(name);
  std::string literal = "'";
  for (const char c : name) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte < ' ' || c == '\'' || c == '\\' || (!is_ascii(c) && !is_utf8)) {
      literal += concat('\\', byte >> 6, (byte >> 3) & 7, byte & 7);
    } else {
      literal += c;
    }
  }
  return literal + "'";
}

std::string numpy_type(riffle_type type) {
  const char* family = is_bytes(type)      ? "|S"
                       : is_float(type)    ? "<f"
                       : is_unsigned(type) ? "<u"
                                           : "<i";
  return concat('\'', family, type_size(type), '\'');
}

// Its length does not depend on `rows`, so the last header fits exactly over the first.
std::string header(const std::vector<Column>& columns, uint64_t rows) {
  std::string text = "{'descr': [";
  for (const Column& column : columns) {
    text += concat('(', python_string(column.name), ", ", numpy_type(column.type), "), ");
  }
  text += "], 'fortran_order': False, 'shape': (";

  // Version 1 is read everywhere, 2 allows a long header, and 3 one in UTF-8.
  constexpr size_t kRoomForTheRest = 32;
  constexpr size_t kAlignment = 64;
  const size_t longest = text.size() + kRoomForTheRest;
  const char version = !std::ranges::all_of(text, is_ascii) ? 3
                       : longest + kAlignment > UINT16_MAX  ? 2
                                                            : 1;
  std::string start = concat("\x93NUMPY", version, '\0');
  const size_t length_bytes = version == 1 ? 2 : 4;
  const size_t start_size = start.size() + length_bytes;
  const size_t length =
      (start_size + longest + kAlignment - 1) / kAlignment * kAlignment - start_size;
  start.append(reinterpret_cast<const char*>(&length), length_bytes);

  text += concat(rows, ",)}");
  text.resize(length - 1, ' ');
  return start + text + '\n';
}

// `Size` is an integral_constant for the common sizes, which makes each copy one instruction.
template <typename Size>
void spread(const char* from, Size size, char* to, size_t stride, size_t rows) {
  for (size_t row = 0; row < rows; ++row) std::memcpy(to + row * stride, from + row * size, size);
}

class NpyWriter : public TableWriter {
 public:
  NpyWriter(OutputStream stream, std::vector<Column> columns)
      : stream_(std::move(stream)), columns_(std::move(columns)) {
    for (const Column& column : columns_) row_size_ += type_size(column.type);
    buffer_.resize(std::max(row_size_, kBufferBytes));
    stream_.write(header(columns_, 0));
  }

  void write(std::span<const void* const> arrays, size_t rows) override {
    for (size_t first = 0; first < rows;) {
      const size_t count = std::min(rows - first, buffer_.size() / row_size_);
      char* to = buffer_.data();
      for (size_t i = 0; i < columns_.size(); ++i) {
        const size_t size = type_size(columns_[i].type);
        const char* from = static_cast<const char*>(arrays[i]) + first * size;
        if (size == 4) {
          spread(from, std::integral_constant<size_t, 4>(), to, row_size_, count);
        } else if (size == 8) {
          spread(from, std::integral_constant<size_t, 8>(), to, row_size_, count);
        } else {
          spread(from, size, to, row_size_, count);
        }
        to += size;
      }
      stream_.write({buffer_.data(), count * row_size_});
      first += count;
    }
    rows_ += rows;
  }

  void finish() override {
    stream_.rewind();
    stream_.write(header(columns_, rows_));
    stream_.flush();
  }

 private:
  // Every column passes over the buffer, so it should stay in the cache.
  static constexpr size_t kBufferBytes = size_t{256} << 10;

  OutputStream stream_;
  std::vector<Column> columns_;
  std::string buffer_;
  size_t row_size_ = 0;
  uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> make_npy_writer(OutputStream stream, std::vector<Column> columns) {
  return std::make_unique<NpyWriter>(std::move(stream), std::move(columns));
}

}  // namespace riffle::exporting
