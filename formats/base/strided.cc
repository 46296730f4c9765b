#include "formats/base/strided.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "formats/base/prefetch.h"

namespace riffle {
namespace {

// A kSize of 0 stands for any size.
template <size_t kSize, typename Index>
void copy_sized(StridedValues values, Index index, size_t count, uint8_t* out, size_t out_stride) {
  const size_t size = kSize != 0 ? kSize : values.size;
  if (static_cast<size_t>(values.stride) == size && out_stride == size) {
    // From column to column, constant strides save a third of the instructions.
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) {
      std::memcpy(out + i * size, values.first + index(i) * size, size);
    }
    return;
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) std::memcpy(out + i * out_stride, values[index(i)], size);
}

template <typename Index>
auto copier_for(size_t size) {
  switch (size) {
    case 1:
      return copy_sized<1, Index>;
    case 2:
      return copy_sized<2, Index>;
    case 4:
      return copy_sized<4, Index>;
    case 8:
      return copy_sized<8, Index>;
    case 12:
      return copy_sized<12, Index>;
    case 16:
      return copy_sized<16, Index>;
    case 24:
      return copy_sized<24, Index>;
    case 32:
      return copy_sized<32, Index>;
    default:
      return copy_sized<0, Index>;
  }
}

// Two values of eight bytes. Every processor has vectors of this size.
using Vector [[gnu::vector_size(16)]] = uint64_t;
using Words [[gnu::vector_size(16)]] = uint32_t;
constexpr size_t kRowsAtOnce = 4;

template <typename T>
T read(const uint8_t* from) {
  T value;
  std::memcpy(&value, from, sizeof(value));
  return value;
}

// How many of the first columns make up eight bytes of a row, as arrays of 4 or 8; or else 0.
size_t columns_in_half(std::span<const StridedValues> columns) {
  const auto is_array = [&](size_t i, size_t size) {
    return i < columns.size() && columns[i].size == size &&
           static_cast<size_t>(columns[i].stride) == size;
  };
  if (is_array(0, 8)) return 1;
  return is_array(0, 4) && is_array(1, 4) ? 2 : 0;
}

// Those eight bytes of four rows.
template <size_t kColumns>
std::array<Words, 2> read_half(const uint8_t* const* arrays, size_t row) {
  if constexpr (kColumns == 1) {
    return {read<Words>(arrays[0] + 8 * row), read<Words>(arrays[0] + 8 * row + 16)};
  } else {
    const auto a = read<Words>(arrays[0] + 4 * row);
    const auto b = read<Words>(arrays[1] + 4 * row);
    return {Words{a[0], b[0], a[1], b[1]}, Words{a[2], b[2], a[3], b[3]}};
  }
}

// Fills sixteen bytes of each row from two such halves. `count` is a multiple of kRowsAtOnce.
template <size_t kLeft, size_t kRight>
void copy_halves(const StridedValues* columns, size_t first, size_t count, uint8_t* out,
                 size_t row_size) {
  std::array<const uint8_t*, kLeft + kRight> arrays;
  for (size_t i = 0; i < arrays.size(); ++i) arrays[i] = columns[i][first];
  for (size_t row = 0; row < count; row += kRowsAtOnce) {
    const auto left = read_half<kLeft>(&arrays[0], row);
    const auto right = read_half<kRight>(&arrays[kLeft], row);
    for (size_t i = 0; i < kRowsAtOnce; ++i, out += row_size) {
      const Vector both{Vector(left[i / 2])[i % 2], Vector(right[i / 2])[i % 2]};
      std::memcpy(out, &both, sizeof(both));
    }
  }
}

// Copies a tile of the first column, or of the first few at once, and returns how many.
size_t copy_some(std::span<const StridedValues> columns, size_t first, size_t count, uint8_t* out,
                 size_t row_size) {
  const size_t left = count % kRowsAtOnce == 0 ? columns_in_half(columns) : 0;
  const size_t right = left > 0 ? columns_in_half(columns.subspan(left)) : 0;
  if (right == 0) {
    columns[0].from(first).copy(count, out, row_size);
    return 1;
  }
  const auto copy = left == 1 ? (right == 1 ? copy_halves<1, 1> : copy_halves<1, 2>)
                              : (right == 1 ? copy_halves<2, 1> : copy_halves<2, 2>);
  copy(columns.data(), first, count, out, row_size);
  return left + right;
}

void prefetch_bytes(const void* from, size_t offset, size_t size) {
  for (size_t at = 0; at < size; at += kCacheLine) prefetch<Cache::second>(from, offset + at);
}

}  // namespace

void StridedValues::copy(size_t count, uint8_t* out, size_t out_stride) const {
  if (static_cast<size_t>(stride) == size && out_stride == size) {
    std::memcpy(out, first, count * size);
    return;
  }
  const auto index = [](size_t i) { return i; };
  copier_for<decltype(index)>(size)(*this, index, count, out, out_stride);
}

void StridedValues::gather(const uint32_t* order, size_t count, uint8_t* out,
                           size_t out_stride) const {
  const auto index = [order](size_t i) -> size_t { return order[i]; };
  copier_for<decltype(index)>(size)(*this, index, count, out, out_stride);
}

void interleave(std::span<const StridedValues> columns, size_t first, size_t count, uint8_t* out) {
  size_t row_size = 0;
  for (const StridedValues& column : columns) row_size += column.size;
  // A tile of rows stays in the fastest cache while each column is copied into it. Meanwhile the
  // next tile and its values arrive, of which there are too many streams for the processor to
  // foresee.
  const size_t tile = std::max<size_t>(1, 256 / row_size) * 16;
  for (size_t done = 0; done < count; done += tile, out += tile * row_size) {
    const size_t rows = std::min(tile, count - done);
    size_t offset = 0;
    for (auto rest = columns; !rest.empty();) {
      const size_t copied = copy_some(rest, first + done, rows, out + offset, row_size);
      for (const StridedValues& column : rest.first(copied)) {
        if (static_cast<size_t>(column.stride) == column.size) {
          prefetch_bytes(column[first + done], 2 * rows * column.size, rows * column.size);
        }
        prefetch_bytes(out, rows * (row_size + offset), rows * column.size);
        offset += column.size;
      }
      rest = rest.subspan(copied);
    }
  }
}

}  // namespace riffle
