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

Vector read(const double* from) {
  Vector value;
  __builtin_memcpy(&value, from, sizeof(value));
  return value;
}

void write(double* to, Vector value) { __builtin_memcpy(to, &value, sizeof(value)); }

Vector sizes_of(Vector values) {
  return reinterpret_cast<Vector>(reinterpret_cast<VectorBits>(values) & ~uint64_t{0} >> 1);
}

bool find_cells(const double* values, size_t count, EvenCuts cuts, uint32_t* cells) {
  using Cells [[gnu::vector_size(kVectorSize * sizeof(int32_t))]] = int32_t;
  const Vector first = Vector{} + 0.5;
  const Vector last = first + cuts.count;
  const Vector unsure = Vector{} - 1;
  Cells all{};
  const auto cells_of = [&](Vector some) {
    const Vector place = (some - cuts.first) * cuts.scale + 1;
    const Vector above = place > first ? place : first;
    const Vector held = above < last ? above : last;
    const Vector cell = __builtin_convertvector(__builtin_convertvector(held, Cells), Vector);
    // A place that is not finite makes this NaN.
    const Vector off_centre = sizes_of(held - cell - 0.5) + place * 0;
    const Cells found =
        __builtin_convertvector(off_centre < 0.5 - cuts.margin ? cell : unsure, Cells);
    all |= found;
    return found;
  };
  size_t i = 0;
  for (; i + kVectorSize <= count; i += kVectorSize) {
    const Cells found = cells_of(read(values + i));
    __builtin_memcpy(cells + i, &found, sizeof(found));
  }
  for (; i < count; ++i) cells[i] = static_cast<uint32_t>(cells_of(Vector{} + values[i])[0]);
  for (size_t lane = 1; lane < kVectorSize; ++lane) all[0] |= all[lane];
  return all[0] >= 0;
}

// Term i goes to the partial sum i % kSumWidth whatever the width of vectors, so that all
// processors round alike.
struct Sum {
  static constexpr size_t kParts = kSumWidth / kVectorSize;

  double total() {
    for (size_t half = kParts / 2; half > 0; half /= 2) {
      for (size_t part = 0; part < half; ++part) parts[part] += parts[part + half];
    }
#if defined(__AVX2__)
    return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
#else
    return parts[0][0] + parts[0][1];
#endif
  }

  Vector parts[kParts] = {};
};

// Calls visit(index, part) for each vector's first index.
template <typename Visit>
void for_each_part(size_t count, Visit visit) {
  for (size_t i = 0; i < count; i += kSumWidth) {
#pragma GCC unroll 8
    for (size_t part = 0; part < Sum::kParts; ++part) visit(i + part * kVectorSize, part);
  }
}

TwoSums weigh(const double* weights, size_t count) {
  Sum signed_sum;
  Sum sizes;
  for_each_part(count, [&](size_t i, size_t part) {
    signed_sum.parts[part] += read(weights + i);
    sizes.parts[part] += sizes_of(read(weights + i));
  });
  return {signed_sum.total(), sizes.total()};
}

Spread spread(const double* values, const double* weights, size_t count) {
  Vector least[2] = {Vector{} + kInfinity, Vector{} + kInfinity};
  Vector greatest[2] = {-least[0], -least[0]};
  Sum sum;
  for_each_part(count, [&](size_t i, size_t part) {
    const Vector some = read(values + i);
    least[part % 2] = some < least[part % 2] ? some : least[part % 2];
    greatest[part % 2] = some > greatest[part % 2] ? some : greatest[part % 2];
    sum.parts[part] += some * sizes_of(read(weights + i));
  });
  Spread found{kInfinity, -kInfinity, sum.total()};
  for (size_t i = 0; i < 2 * kVectorSize; ++i) {
    const double low = least[i % 2][i / 2];
    const double high = greatest[i % 2][i / 2];
    found.least = low < found.least ? low : found.least;
    found.greatest = high > found.greatest ? high : found.greatest;
  }
  return found;
}

TwoSums centre(double* values, double pivot, const double* weights, size_t count,
               double* products) {
  Sum firsts;
  Sum seconds;
  for_each_part(count, [&](size_t i, size_t part) {
    const Vector centred = read(values + i) - pivot;
    const Vector weighted = centred * read(weights + i);
    firsts.parts[part] += weighted;
    seconds.parts[part] += weighted * centred;
    if (products == nullptr) return;
    write(values + i, centred);
    write(products + i, weighted);
  });
  return {firsts.total(), seconds.total()};
}

double dot(const double* a, const double* b, size_t count) {
  Sum sum;
  for_each_part(count,
                [&](size_t i, size_t part) { sum.parts[part] += read(a + i) * read(b + i); });
  return sum.total();
}

}  // namespace

const NumberKernels RIFFLE_NUMBER_KERNELS = {widen, apply,  lengths, test_between, find_cells,
                                             weigh, spread, centre,  dot};

}  // namespace riffle
