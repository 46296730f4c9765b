#include "formats/export/csv_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "formats/base/bytes.h"
#include "formats/base/utf8.h"
#include "formats/base/words.h"
#include "formats/schema/field_type.h"
#include "libindex/workers.h"

namespace riffle::exporting {
namespace {

constexpr size_t kLongestNumber = 24;  // -2.2250738585072014e-308

// Every byte doubled, two quotes and an apostrophe.
constexpr size_t longest_text(size_t bytes) { return 2 * bytes + 3; }

bool reads_as_formula(std::string_view text) {
  return text.size() > 1 && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos &&
         !parse_number<double>(text);
}

char* put_hexadecimal(char* out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out = std::copy_n("0x", 2, out);
  for (const char byte : bytes) {
    *out++ = kDigits[(byte >> 4) & 15];
    *out++ = kDigits[byte & 15];
  }
  return out;
}

char* put_text(char* out, std::string_view padded) {
  const std::string_view text = padded.substr(0, padded.find_last_not_of('\0') + 1);
  if (!is_plain_text(text)) return put_hexadecimal(out, padded);

  // An empty value is quoted so that, alone in its row, it is not a blank line.
  const bool quoted = text.empty() || text.find_first_of(",\"\r\n;\t") != std::string_view::npos ||
                      text.front() == ' ' || text.front() == '#' || text.back() == ' ';
  if (quoted) *out++ = '"';
  if (reads_as_formula(text)) *out++ = '\'';
  for (const char c : text) {
    if (c == '"') *out++ = '"';
    *out++ = c;
  }
  if (quoted) *out++ = '"';
  return out;
}

using PutCell = char* (*)(char* out, const char* value, size_t size);

template <typename T>
char* put_number(char* out, const char* value, size_t /*size*/) {
  const T number = load<T>(value);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(number)) return std::copy_n("nan", 3, out);  // never "-nan"
  }
  return std::to_chars(out, out + kLongestNumber, number).ptr;
}

char* put_bytes(char* out, const char* value, size_t size) { return put_text(out, {value, size}); }

class CsvWriter : public TableWriter {
 public:
  CsvWriter(OutputStream stream, const std::vector<Column>& columns, size_t threads)
      : stream_(std::move(stream)),
        workers_(std::min(threads, kMostThreads)),
        buffers_(workers_.threads()) {
    for (const Column& column : columns) {
      const size_t size = type_size(column.type);
      if (is_numeric(column.type)) {
        const auto put = []<typename T>(T) -> PutCell { return put_number<T>; };
        cells_.push_back({visit_numeric(column.type, put), size});
      } else {
        cells_.push_back({put_bytes, size});
      }
      longest_row_ += 1 + (is_numeric(column.type) ? kLongestNumber : longest_text(size));

      std::string title(longest_text(column.name.size()), '\0');
      stream_.write({title.data(), put_text(title.data(), column.name)});
      stream_.write(&column == &columns.back() ? "\n" : ",");
    }
  }

  // Formatting floats costs far more than reading them, so each thread formats a slice of the rows.
  void write(std::span<const void* const> arrays, size_t rows) override {
    const size_t most = std::max<size_t>(1, kBufferBytes / longest_row_);
    const size_t share = (rows + buffers_.size() - 1) / buffers_.size();
    const size_t slice = std::min(most, std::max(share, kCellsWorthAThread / cells_.size() + 1));
    for (size_t next = 0; next < rows; next += slice * buffers_.size()) {
      const size_t slices = std::min(buffers_.size(), divide_up(rows - next, slice));
      std::array<std::string_view, kMostThreads> texts;
      workers_.for_each(slices, [&](size_t i) {
        const size_t first = next + i * slice;
        texts[i] = spell(arrays, first, std::min(rows, first + slice), &buffers_[i]);
      });
      for (size_t i = 0; i < slices; ++i) stream_.write(texts[i]);
    }
  }

  void finish() override { stream_.flush(); }

 private:
  static constexpr size_t kMostThreads = 16;
  static constexpr size_t kBufferBytes = size_t{2} << 20;
  static constexpr size_t kCellsWorthAThread = 8192;

  struct Cell {
    PutCell put;
    size_t size;
  };

  std::string_view spell(std::span<const void* const> arrays, size_t first, size_t end,
                         std::string* buffer) const {
    buffer->resize(std::max(buffer->size(), (end - first) * longest_row_));
    char* out = buffer->data();
    for (size_t row = first; row < end; ++row) {
      for (size_t i = 0; i < cells_.size(); ++i) {
        const Cell& cell = cells_[i];
        out = cell.put(out, static_cast<const char*>(arrays[i]) + row * cell.size, cell.size);
        *out++ = ',';
      }
      out[-1] = '\n';
    }
    return {buffer->data(), out};
  }

  OutputStream stream_;
  Workers workers_;
  std::vector<std::string> buffers_;  // one for each thread
  std::vector<Cell> cells_;
  size_t longest_row_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> make_csv_writer(OutputStream stream,
                                             const std::vector<Column>& columns, size_t threads) {
  return std::make_unique<CsvWriter>(std::move(stream), columns, threads);
}

}  // namespace riffle::exporting
