// Arithmetic on the fields of a record, as a program for a stack of arrays.
//
// Values are doubles, and go through the vector kernels. So do integers while their types keep them
// within 2^53. Only larger ones are Wide, and take a row at a time.
#pragma once

#include <optional>
#include <vector>

#include "formats/base/function_ref.h"
#include "query/arithmetic/interval.h"

namespace riffle {

// Converts numbers of any type.
void to_doubles(riffle_type type, StridedValues values, size_t count, double* out);

// Safe to share between threads. Use it only under DefaultArithmetic.
class Expression {
 public:
  // Numbers, fields and operations.
  static constexpr size_t kMostTerms = 1000;

  // An input's values for `count` rows from `first` on. They are used before the next call.
  using Source = FunctionRef<StridedValues(uint32_t input, size_t first, size_t count)>;
  // The most that it is asked for at once.
  static constexpr size_t kRowsAtOnce = 256;

  static Expression of_constant(Wide value, bool is_integer);
  // The caller numbers the inputs as it likes.
  static Expression of_input(uint32_t input, riffle_type type);
  static Expression of(Operation operation, std::vector<Expression> operands);

  size_t terms() const { return terms_; }
  // Whether it computes with integers. Its values may still overflow, be NaN or have a fraction.
  bool is_integer() const { return code_.back().is_integer; }
  // Whether it can have values that a double cannot.
  bool is_wide() const { return code_.back().is_wide; }
  std::optional<Wide> constant() const;
  FieldList inputs() const;

  // For any values of the inputs' types, and for values in these intervals.
  const Interval& bounds() const { return bounds_; }
  Interval bounds(FunctionRef<Interval(uint32_t input, riffle_type type)> of_input) const;

  // Of the rows from `first` on. T is double, Wide, or a 64-bit integer that holds every value.
  template <typename T>
  void evaluate(Source source, size_t first, size_t count, T* out) const;

 private:
  struct Instruction {
    Operation operation = Operation::constant;
    bool is_integer = false;
    bool is_wide = false;  // its result is
    uint16_t operands = 0;
    riffle_type type = 0;  // of an input
    uint32_t input = 0;
    Wide constant = 0;

    bool operator==(const Instruction& other) const;
  };
  class Machine;

  void make_wide(bool wide);
  void push(const Expression& operand, size_t level);

  std::vector<Instruction> code_;  // operands come before their operation
  size_t depth_ = 1;               // of the stack
  size_t terms_ = 1;
  Interval bounds_;
};

}  // namespace riffle
