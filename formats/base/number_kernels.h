// The loops over arrays of doubles that expressions, histograms and moments spend their time in.
// Like the other vector kernels, they are compiled once for each instruction set, and all give the
// same bits. They raise floating-point exceptions freely; see default_arithmetic.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace riffle {

// Each is exact or correctly rounded. The minimum or maximum of a NaN is NaN.
enum class VectorOperation : uint8_t {
  add,
  subtract,
  multiply,
  divide,
  minimum,
  maximum,
  negate,
  absolute,
  square,
  square_root,
  floor,
};

// Cuts that are about evenly spaced: cut i is where place(value) is within `margin` of i + 1.
struct EvenCuts {
  static constexpr uint32_t kUnsure = ~uint32_t{0};

  double first;
  double scale;  // place(value) is (value - first) * scale + 1
  double margin;
  uint32_t count;
};

struct Spread {
  double least;  // of the values that are not NaN
  double greatest;
  double sum;  // of each value times the size of its weight
};

struct TwoSums {
  double first;
  double second;
};

struct NumberKernels {
  void (*widen)(const void* floats, size_t count, double* out);
  // a[i] becomes the result for a[i] and, if the operation takes two, b[i].
  void (*apply)(VectorOperation operation, double* a, const double* b, size_t count);
  // The lengths of vectors whose components are `stride` apart. Where squaring would lose range it
  // gives -1, and returns false.
  bool (*lengths)(const double* components, size_t dimensions, size_t stride, size_t count,
                  double* out);
  // Sets mask[i] to whether low <= values[i] <= high.
  void (*test_between)(const double* values, size_t count, double low, double high, uint8_t* mask);
  // The number of cuts at or below each value. For one that is too near a cut, or not finite, it
  // gives kUnsure, and returns false.
  bool (*find_cells)(const double* values, size_t count, EvenCuts cuts, uint32_t* cells);

  // For the rest, `count` is a multiple of kSumWidth.

  // The sum of the weights, and of their sizes.
  TwoSums (*weigh)(const double* weights, size_t count);
  Spread (*spread)(const double* values, const double* weights, size_t count);
  // The weighted sums of the values' distances from the pivot, and of their squares. Unless
  // `products` is null, it gets each distance times its weight, and the values become the
  // distances.
  TwoSums (*centre)(double* values, double pivot, const double* weights, size_t count,
                    double* products);
  double (*dot)(const double* a, const double* b, size_t count);
};

constexpr size_t kSumWidth = 16;

extern const NumberKernels kBaselineNumberKernels;
#if defined(__x86_64__)
extern const NumberKernels kAvx2NumberKernels;
extern const NumberKernels kAvx512NumberKernels;
#endif

}  // namespace riffle
