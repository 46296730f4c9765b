// Asks for memory that will be needed soon.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace riffle {

constexpr size_t kCacheLine = 64;

// The second level has room for more, and can wait for more lines at once.
enum class Cache { first = 3, second = 2 };

// The address is computed as an integer, since it may lie past the array.
template <Cache kCache = Cache::first>
void prefetch(const void* from, ptrdiff_t offset = 0) {
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(from) + offset), 0,
                     static_cast<int>(kCache));
}

// Rows that will be gathered soon. Asking for many at once stalls the processor, whereas a few at a
// time arrive while it does other work.
struct ComingRows {
  const uint8_t* rows = nullptr;
  size_t row_size = 0;
  std::span<const uint32_t> order;  // of those not yet asked for

  void prefetch_next(size_t count) {
    count = std::min(count, order.size());
    const bool straddles =
        row_size != kCacheLine || reinterpret_cast<uintptr_t>(rows) % kCacheLine != 0;
    for (const size_t row : order.first(count)) {
      prefetch<Cache::second>(rows + row * row_size);
      if (straddles) prefetch<Cache::second>(rows + (row + 1) * row_size - 1);
    }
    order = order.subspan(count);
  }
  void prefetch_rest() { prefetch_next(order.size()); }
};

}  // namespace riffle
