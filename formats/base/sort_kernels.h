// A sort of as many 32-bit words as the fastest cache holds. Like the other vector kernels, it is
// compiled once for each instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

namespace riffle {

constexpr size_t kSortPadding = 256;

struct SortKernels {
  // Null where vectors are too narrow to beat a radix sort. The words start a cache line, and those
  // after them may be overwritten up to the next multiple of kSortPadding.
  void (*sort_words)(uint32_t* words, size_t count);
};

extern const SortKernels kBaselineSortKernels;
#if defined(__x86_64__)
extern const SortKernels kAvx2SortKernels;
extern const SortKernels kAvx512SortKernels;
#endif

}  // namespace riffle
