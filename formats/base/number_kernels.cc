// As in vector_kernels.cc, everything has internal linkage and calls no inline library function.
#include "formats/base/number_kernels.h"

namespace riffle {
namespace {

#if defined(__AVX2__)
constexpr size_t kVectorSize = 4;
#else
constexpr size_t kVectorSize = 2;
#endif
using Vector [[gnu::vector_size(kVectorSize * sizeof(double))]] = double;
using VectorBits [[gnu::vector_size(sizeof(Vector))]] = uint64_t;

constexpr double kInfinity = __builtin_inf();

void widen(const void* __restrict floats, size_t count, double* __restrict out) {
  for (size_t i = 0; i < count; ++i) {
    float value;
    __builtin_memcpy(&value, static_cast<const uint8_t*>(floats) + i * sizeof(value),
                     sizeof(value));
    out[i] = value;
  }
}

void apply(VectorOperation operation, double* __restrict a, const double* __restrict b,
           size_t count) {
  const auto of_one = [=](auto function) {
    for (size_t i = 0; i < count; ++i) a[i] = function(a[i]);
  };
  const auto of_two = [=](auto function) {
    for (size_t i = 0; i < count; ++i) a[i] = function(a[i], b[i]);
  };
  switch (operation) {
    case VectorOperation::add:
      return of_two([](double x, double y) { return x + y; });
    case VectorOperation::subtract:
      return of_two([](double x, double y) { return x - y; });
    case VectorOperation::multiply:
      return of_two([](double x, double y) { return x * y; });
    case VectorOperation::divide:
      return of_two([](double x, double y) { return x / y; });
    case VectorOperation::minimum:
      return of_two([](double x, double y) { return x < y || __builtin_isnan(x) ? x : y; });
    case VectorOperation::maximum:
      return of_two([](double x, double y) { return x > y || __builtin_isnan(x) ? x : y; });
    case VectorOperation::negate:
      return of_one([](double x) { return -x; });
    case VectorOperation::absolute:
      return of_one([](double x) { return __builtin_fabs(x); });
    case VectorOperation::square:
      return of_one([](double x) { return x * x; });
    case VectorOperation::square_root:
      return of_one([](double x) { return __builtin_sqrt(x); });
    case VectorOperation::floor:
      return of_one([](double x) { return __builtin_floor(x); });
  }
}

bool lengths(const double* __restrict components, size_t dimensions, size_t stride, size_t count,
             double* __restrict out) {
  for (size_t i = 0; i < count; ++i) out[i] = components[i] * components[i];
  for (size_t dimension = 1; dimension < dimensions; ++dimension) {
    components += stride;
    for (size_t i = 0; i < count; ++i) out[i] += components[i] * components[i];
  }
  uint64_t unsafe = 0;
  for (size_t i = 0; i < count; ++i) {
    const double root = __builtin_sqrt(out[i]);
    const bool is_safe = (root > 0x1p-450) & (root < kInfinity);
    unsafe |= is_safe ? 0 : 1;
    out[i] = is_safe ? root : -1;
  }
  return unsafe == 0;
}

void test_between(const double* __restrict values, size_t count, double low, double high,
                  uint8_t* __restrict mask) {
  for (size_t i = 0; i < count; ++i) mask[i] = (values[i] >= low) & (values[i] <= high);
}

bool find_cells(const double* __restrict values, size_t count, EvenCuts cuts,
                uint32_t* __restrict cells) {
  const double last = cuts.count + 0.5;
  const double reach = 0.5 - cuts.margin;
  uint32_t all = 0;
  for (size_t i = 0; i < count; ++i) {
    const double place = (values[i] - cuts.first) * cuts.scale + 1;
    const double above = place > 0.5 ? place : 0.5;
    const double held = above < last ? above : last;
    const double cell = static_cast<int32_t>(held);
    const bool is_sure =
        (__builtin_fabs(held - cell - 0.5) < reach) & (__builtin_fabs(place) < kInfinity);
    cells[i] = static_cast<uint32_t>(static_cast<int32_t>(is_sure ? cell : -1));
    all |= cells[i];
  }
  return all != EvenCuts::kUnsure;
}

Vector read(const double* from) {
  Vector value;
  __builtin_memcpy(&value, from, sizeof(value));
  return value;
}

void write(double* to, Vector value) { __builtin_memcpy(to, &value, sizeof(value)); }

// Adds up term(i) for each vector's first index. Term i goes to the partial sum i % kSumWidth
// whatever the width of vectors, so that all processors round alike.
template <typename Term>
double sum_of(size_t count, Term term) {
  Vector sums[kSumWidth / kVectorSize] = {};
  for (size_t i = 0; i < count; i += kSumWidth) {
#pragma GCC unroll 8
    for (size_t part = 0; part < kSumWidth / kVectorSize; ++part) {
      sums[part] += term(i + part * kVectorSize, part);
    }
  }
  for (size_t half = kSumWidth / kVectorSize / 2; half > 0; half /= 2) {
    for (size_t part = 0; part < half; ++part) sums[part] += sums[part + half];
  }
#if defined(__AVX2__)
  return (sums[0][0] + sums[0][2]) + (sums[0][1] + sums[0][3]);
#else
  return sums[0][0] + sums[0][1];
#endif
}

Spread spread(const double* values, const double* weights, size_t count) {
  Vector least[2] = {Vector{} + kInfinity, Vector{} + kInfinity};
  Vector greatest[2] = {-least[0], -least[0]};
  Spread found{kInfinity, -kInfinity, 0};
  found.sum = sum_of(count, [&](size_t i, size_t part) {
    const Vector some = read(values + i);
    least[part % 2] = some < least[part % 2] ? some : least[part % 2];
    greatest[part % 2] = some > greatest[part % 2] ? some : greatest[part % 2];
    return some * reinterpret_cast<Vector>(reinterpret_cast<VectorBits>(read(weights + i)) &
                                           ~uint64_t{0} >> 1);
  });
  for (size_t i = 0; i < 2 * kVectorSize; ++i) {
    const double low = least[i % 2][i / 2];
    const double high = greatest[i % 2][i / 2];
    found.least = low < found.least ? low : found.least;
    found.greatest = high > found.greatest ? high : found.greatest;
  }
  return found;
}

double centre(double* values, double pivot, const double* weights, size_t count, double* products) {
  return sum_of(count, [=](size_t i, size_t) {
    const Vector centred = read(values + i) - pivot;
    const Vector weighted = centred * read(weights + i);
    write(values + i, centred);
    write(products + i, weighted);
    return weighted;
  });
}

double dot(const double* a, const double* b, size_t count) {
  return sum_of(count, [=](size_t i, size_t) { return read(a + i) * read(b + i); });
}

}  // namespace

const NumberKernels RIFFLE_NUMBER_KERNELS = {widen,      apply,  lengths, test_between,
                                             find_cells, spread, centre,  dot};

}  // namespace riffle
