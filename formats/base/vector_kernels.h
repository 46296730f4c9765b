// The loops that gain from wide vectors. vector_kernels.cc is compiled once for each instruction
// set, and the processor picks among the results at run time, so binaries stay portable.
#pragma once

#include <cstddef>
#include <cstdint>

#include "formats/base/word_kernels.h"

namespace riffle {

struct NumberKernels;
struct SortKernels;

constexpr size_t kGroupBytes = 64;

// 64 bytes of a record, as elements of one width. Each element x is compared as the signed integer
// x ^ flip ^ (x < 0 ? fold : 0), which orders unsigned integers and floats too.
struct alignas(kGroupBytes) ElementGroup {
  uint8_t flip[kGroupBytes];
  uint8_t fold[kGroupBytes];
  size_t offset;
  size_t element_size;
};

struct VectorKernels {
  uint64_t (*xxh3)(const void* data, size_t size);

  // Copies row order[i] of `rows` to row i of `out`, for i < count. Prefetches up to order[known].
  void (*gather)(const uint8_t* rows, size_t row_size, const uint32_t* order, size_t count,
                 size_t known, uint8_t* out);

  // A memcpy that bypasses the caches where the processor can, for bytes that only a device will
  // read. They are certain to have arrived only after a full memory fence.
  void (*stream)(const uint8_t* from, size_t size, uint8_t* to);

  // The least and greatest of each element over count > 0 rows, as compared. It reads whole groups,
  // so kGroupBytes after the last row must be readable.
  void (*group_extremes)(const ElementGroup& group, const uint8_t* rows, size_t row_size,
                         size_t count, uint8_t* least, uint8_t* greatest);

  const WordKernels& words;
  const NumberKernels& numbers;
  const SortKernels& sorts;
};

extern const VectorKernels kBaselineKernels;
#if defined(__x86_64__)
extern const VectorKernels kAvx2Kernels;
extern const VectorKernels kAvx512Kernels;
#endif

// The best that this processor runs.
const VectorKernels& vector_kernels();

}  // namespace riffle
