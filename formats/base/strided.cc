#include "formats/base/strided.h"

#include <cstring>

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

}  // namespace riffle
