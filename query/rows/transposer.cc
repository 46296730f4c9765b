#include "query/rows/transposer.h"

#include <algorithm>

namespace riffle {
namespace {

// Records that stay in the fastest cache while one column after another is taken from them.
constexpr size_t kTile = 64;

// Every processor has vectors of this size.
using Quad [[gnu::vector_size(16)]] = uint32_t;

// Picks four of the eight elements of a and b.
template <int... kElements>
Quad shuffle(Quad a, Quad b) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, kElements...);
#else
  return __builtin_shuffle(a, b, Quad{kElements...});
#endif
}

// A kSize of 0 stands for any size.
template <size_t kSize>
void copy_one(const uint8_t* const* records, size_t count, size_t offset, size_t size,
              uint8_t* const* arrays, size_t first) {
  if constexpr (kSize != 0) size = kSize;
  uint8_t* out = arrays[0] + first * size;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) std::memcpy(out + i * size, records[i] + offset, size);
}

// Four neighbouring fields of four bytes, from four records at a time.
void copy_four(const uint8_t* const* records, size_t count, size_t offset, size_t size,
               uint8_t* const* arrays, size_t first) {
  const std::array<uint8_t*, 4> out = {arrays[0], arrays[1], arrays[2], arrays[3]};
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    const auto a = load<Quad>(records[i] + offset);
    const auto b = load<Quad>(records[i + 1] + offset);
    const auto c = load<Quad>(records[i + 2] + offset);
    const auto d = load<Quad>(records[i + 3] + offset);
    const Quad ab_low = shuffle<0, 4, 1, 5>(a, b);
    const Quad cd_low = shuffle<0, 4, 1, 5>(c, d);
    const Quad ab_high = shuffle<2, 6, 3, 7>(a, b);
    const Quad cd_high = shuffle<2, 6, 3, 7>(c, d);
    const size_t at = (first + i) * sizeof(uint32_t);
    store(out[0] + at, shuffle<0, 1, 4, 5>(ab_low, cd_low));
    store(out[1] + at, shuffle<2, 3, 6, 7>(ab_low, cd_low));
    store(out[2] + at, shuffle<0, 1, 4, 5>(ab_high, cd_high));
    store(out[3] + at, shuffle<2, 3, 6, 7>(ab_high, cd_high));
  }
  for (size_t field = 0; field < 4; ++field) {
    copy_one<4>(records + i, count - i, offset + field * size, size, arrays + field, first + i);
  }
}

bool starts_with_four(std::span<const Column> columns) {
  for (size_t i = 0; i < 4; ++i) {
    if (i == columns.size() || !columns[i].is_field() || type_size(columns[i].type) != 4 ||
        columns[i].offset != columns[0].offset + 4 * i) {
      return false;
    }
  }
  return true;
}

// For the step and the time, which both take eight bytes.
void copy_of_steps(const Column& column, const RowBatch& rows, uint64_t* out) {
  if (rows.steps.size() == 1) {
    std::fill_n(out, rows.size(), load<uint64_t>(column.value_in(*rows.steps[0])));
  } else {
    for (const CatalogEntry* step : rows.steps) *out++ = load<uint64_t>(column.value_in(*step));
  }
}

}  // namespace

Transposer::Transposer(size_t record_size, std::span<const Column> columns,
                       std::span<uint8_t* const> arrays)
    : record_size_(record_size) {
  moves_.reserve(columns.size());
  for (size_t i = 0; i < columns.size();) {
    const size_t width = starts_with_four(columns.subspan(i)) ? 4 : 1;
    const size_t size = type_size(columns[i].type);
    const Kernel kernel = width == 4  ? copy_four
                          : size == 8 ? copy_one<8>
                          : size == 4 ? copy_one<4>
                          : size == 2 ? copy_one<2>
                          : size == 1 ? copy_one<1>
                                      : copy_one<0>;
    moves_.push_back({kernel, columns[i], {}});
    std::copy_n(&arrays[i], width, moves_.back().arrays.begin());
    i += width;
  }
}

void Transposer::copy(const RowBatch& rows, size_t first) const {
  const auto record = [&](size_t row) { return rows.records + rows.order[row] * record_size_; };
  const size_t share = divide_up(kTile, std::max<size_t>(1, moves_.size()));
  std::array<const uint8_t*, kTile> records;
  for (size_t done = 0; done < rows.size(); done += kTile) {
    const size_t count = std::min(kTile, rows.size() - done);
    for (size_t i = 0; i < count; ++i) records[i] = record(done + i);
    size_t ahead = done + count;
    const size_t end = std::min(ahead + kTile, rows.size());
    for (const auto& [kernel, column, arrays] : moves_) {
      // The next tile is asked for a little at a time, since only so many misses can be under way.
      for (const size_t stop = std::min(ahead + share, end); ahead < stop; ++ahead) {
        __builtin_prefetch(record(ahead));
      }
      if (!column.is_field()) continue;
      kernel(records.data(), count, column.offset, type_size(column.type), arrays.data(),
             first + done);
    }
  }
  for (const auto& [kernel, column, arrays] : moves_) {
    if (column.is_field()) continue;
    copy_of_steps(column, rows, reinterpret_cast<uint64_t*>(arrays[0]) + first);
  }
}

}  // namespace riffle
