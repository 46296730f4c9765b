// Evaluates an expression for a few rows at a time, on a stack that stays in the nearest cache.
#include <algorithm>
#include <cmath>

#include "formats/base/number_kernels.h"
#include "formats/base/vector_kernels.h"
#include "query/arithmetic/expression.h"

namespace riffle {
namespace {

template <typename To>
void convert(riffle_type type, StridedValues values, size_t count, To* __restrict out) {
  visit_numeric(type, [=]<typename T>(T) {
    for (size_t row = 0; row < count; ++row) out[row] = static_cast<To>(load<T>(values[row]));
  });
}

std::optional<VectorOperation> kernel_for(Operation operation) {
  using Pair = std::pair<Operation, VectorOperation>;
  static constexpr std::array kKernels{Pair{Operation::add, VectorOperation::add},
                                       Pair{Operation::subtract, VectorOperation::subtract},
                                       Pair{Operation::multiply, VectorOperation::multiply},
                                       Pair{Operation::square, VectorOperation::square},
                                       Pair{Operation::divide, VectorOperation::divide},
                                       Pair{Operation::sqrt, VectorOperation::square_root},
                                       Pair{Operation::negate, VectorOperation::negate},
                                       Pair{Operation::absolute, VectorOperation::absolute},
                                       Pair{Operation::minimum, VectorOperation::minimum},
                                       Pair{Operation::maximum, VectorOperation::maximum},
                                       Pair{Operation::floor, VectorOperation::floor}};
  const auto* found = std::ranges::find(kKernels, operation, &Pair::first);
  return found == kKernels.end() ? std::nullopt : std::optional(found->second);
}

// For the operations that have no kernel.
double library_result(Operation operation, double a, double b) {
  switch (operation) {
    case Operation::exp:
      return std::exp(a);
    case Operation::log:
      return std::log(a);
    case Operation::log10:
      return std::log10(a);
    case Operation::sin:
      return std::sin(a);
    case Operation::cos:
      return std::cos(a);
    case Operation::tan:
      return std::tan(a);
    case Operation::asin:
      return std::asin(a);
    case Operation::acos:
      return std::acos(a);
    case Operation::atan:
      return std::atan(a);
    case Operation::sinh:
      return std::sinh(a);
    case Operation::cosh:
      return std::cosh(a);
    case Operation::tanh:
      return std::tanh(a);
    case Operation::atan2:
      return std::atan2(a, b);
    case Operation::power:
      // The library would tell a signalling NaN from a quiet one, here and in hypot.
      return a == 1 || b == 0 ? 1 : std::pow(a, b);
    default:
      return modulo(a, b);
  }
}

}  // namespace

void to_doubles(riffle_type type, StridedValues values, size_t count, double* out) {
  if (type == RIFFLE_F32 && values.stride == sizeof(float)) {
    vector_kernels().numbers.widen(values.first, count, out);
  } else if (type == RIFFLE_F64) {
    values.copy(count, reinterpret_cast<uint8_t*>(out), sizeof(double));
  } else {
    convert(type, values, count, out);
  }
}

// Each level of its stack has an array of doubles and one of Wides, of which one is in use.
class Expression::Machine {
 public:
  // One more level takes the results of hypot.
  explicit Machine(const Expression& expression)
      : expression_(expression), rows_(std::min(kRowsAtOnce, kValues / (expression.depth_ + 1))) {}

  size_t rows() const { return rows_; }

  template <typename T>
  void run(Source source, size_t first, size_t count, T* out) {
    count_ = count;
    size_t size = 0;
    for (const Instruction& next : expression_.code_) {
      const size_t level = size - next.operands;
      size = level + 1;
      if (next.operation == Operation::input) {
        const StridedValues values = source(next.input, first, count);
        next.is_wide ? convert(next.type, values, count, wides(level))
                     : to_doubles(next.type, values, count, doubles(level));
      } else {
        next.is_wide ? compute_wides(next, level) : compute_doubles(next, level);
      }
    }
    expression_.is_wide() ? give(wides(0), out) : give(doubles(0), out);
  }

 private:
  static constexpr size_t kValues = 2048;
  static_assert(kValues > kMostTerms);

  double* doubles(size_t level) { return &doubles_[level * rows_]; }
  Wide* wides(size_t level) { return &wides_[level * rows_]; }

  template <typename From, typename To>
  void give(const From* __restrict values, To* __restrict out) const {
    for (size_t row = 0, end = count_; row < end; ++row) out[row] = static_cast<To>(values[row]);
  }

  void compute_wides(const Instruction& instruction, size_t level) {
    Wide* a = wides(level);
    if (instruction.operation == Operation::constant) {
      std::fill_n(a, count_, instruction.constant);
    } else if (instruction.operation == Operation::to_wide) {
      give(doubles(level), a);
    } else {
      const Wide* b = wides(level + instruction.operands - 1);
      for (size_t row = 0; row < count_; ++row) {
        a[row] = integer_result(instruction.operation, a[row], b[row]);
      }
    }
  }

  void compute_doubles(const Instruction& instruction, size_t level) {
    const Operation operation = instruction.operation;
    double* a = doubles(level);
    if (operation == Operation::constant) {
      std::fill_n(a, count_, static_cast<double>(instruction.constant));
    } else if (operation == Operation::to_double) {
      give(wides(level), a);
    } else if (operation == Operation::hypot) {
      compute_lengths(level, instruction.operands);
    } else if (const auto kernel = kernel_for(operation)) {
      kernels_.apply(*kernel, a, doubles(level + 1), count_);
      if (!instruction.is_integer) return;
      // Integers have no -0.
      for (size_t row = 0, end = count_; row < end; ++row) a[row] += 0.0;
    } else {
      const double* b = doubles(level + instruction.operands - 1);
      for (size_t row = 0; row < count_; ++row) a[row] = library_result(operation, a[row], b[row]);
    }
  }

  void compute_lengths(size_t level, size_t dimensions) {
    double* lengths = doubles(level + dimensions);
    if (!kernels_.lengths(doubles(level), dimensions, rows_, count_, lengths)) {
      for (size_t row = 0; row < count_; ++row) {
        if (lengths[row] >= 0) continue;
        lengths[row] = 0;
        for (size_t i = 0; i < dimensions && !std::isinf(lengths[row]); ++i) {
          lengths[row] = std::hypot(lengths[row], doubles(level + i)[row]);
        }
      }
    }
    give(lengths, doubles(level));
  }

  const Expression& expression_;
  const NumberKernels& kernels_ = vector_kernels().numbers;
  size_t rows_;
  size_t count_ = 0;
  alignas(64) std::array<double, kValues> doubles_;
  std::array<Wide, kValues> wides_;
};

template <typename T>
void Expression::evaluate(Source source, size_t first, size_t count, T* out) const {
  Machine machine(*this);
  for (size_t done = 0; done < count; done += machine.rows()) {
    machine.run(source, first + done, std::min(machine.rows(), count - done), out + done);
  }
}

template void Expression::evaluate(Source, size_t, size_t, double*) const;
template void Expression::evaluate(Source, size_t, size_t, Wide*) const;
template void Expression::evaluate(Source, size_t, size_t, int64_t*) const;
template void Expression::evaluate(Source, size_t, size_t, uint64_t*) const;

}  // namespace riffle
