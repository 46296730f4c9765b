// Values that lie at even distances in memory: a column, or one field of packed records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace riffle {

struct StridedValues {
  const uint8_t* first = nullptr;
  ptrdiff_t stride = 0;
  size_t size = 0;  // of one value

  static StridedValues column(const uint8_t* first, size_t size) {
    return {first, static_cast<ptrdiff_t>(size), size};
  }
  const uint8_t* operator[](size_t index) const {
    return first + static_cast<ptrdiff_t>(index) * stride;
  }
  StridedValues from(size_t index) const { return {(*this)[index], stride, size}; }

  // Copies the first `count` values, or those at order[0] to order[count - 1], to places that are
  // `out_stride` bytes apart.
  void copy(size_t count, uint8_t* out, size_t out_stride) const;
  void gather(const uint32_t* order, size_t count, uint8_t* out, size_t out_stride) const;
};

// Makes `count` packed rows, each of one value from every column, from value `first` on.
void interleave(std::span<const StridedValues> columns, size_t first, size_t count, uint8_t* out);

}  // namespace riffle
