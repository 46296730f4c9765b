// Every set of vector kernels that this processor can run.
#pragma once

#include <vector>

#include "formats/base/vector_kernels.h"

namespace riffle {

inline std::vector<const VectorKernels*> runnable_kernels() {
  std::vector<const VectorKernels*> all = {&kBaselineKernels, &vector_kernels()};
#if defined(__x86_64__)
  if (&vector_kernels() == &kAvx512Kernels) all.push_back(&kAvx2Kernels);
#endif
  return all;
}

}  // namespace riffle
