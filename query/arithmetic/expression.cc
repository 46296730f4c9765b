// Builds and bounds expressions. machine.cc evaluates them.
#include "query/arithmetic/expression.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace riffle {
namespace {

bool fits_double(const Interval& integers) { return integers.lies_within(-0x1p53, 0x1p53); }

Interval interval_of(Wide constant, bool is_integer) {
  if (std::isnan(constant)) return {Interval::kInfinity, -Interval::kInfinity, true};
  return {constant, constant, false, is_integer && std::rint(constant) == constant};
}

}  // namespace

bool Expression::Instruction::operator==(const Instruction& other) const {
  const auto members = [](const Instruction& of) {
    return std::tuple(of.operation, of.is_integer, of.is_wide, of.operands, of.input, of.constant,
                      std::signbit(of.constant));
  };
  return members(*this) == members(other);
}

Expression Expression::of_constant(Wide value, bool is_integer) {
  Expression made;
  made.bounds_ = interval_of(value, is_integer);
  made.code_ = {{.is_integer = is_integer,
                 .is_wide = is_integer && !fits_double(made.bounds_),
                 .constant = value}};
  return made;
}

Expression Expression::of_input(uint32_t input, riffle_type type) {
  Expression made;
  made.bounds_ = Interval::of_type(type);
  made.code_ = {{.operation = Operation::input,
                 .is_integer = !is_float(type),
                 .is_wide = !is_float(type) && !fits_double(made.bounds_),
                 .type = type,
                 .input = input}};
  return made;
}

void Expression::make_wide(bool wide) {
  if (wide == is_wide()) return;
  // A Wide that a double may not hold is then rounded, and no longer an integer.
  const bool stays_exact = wide || fits_double(bounds_);
  const Operation conversion = wide ? Operation::to_wide : Operation::to_double;
  if (constant() && !wide) {
    *this = of_constant(static_cast<double>(*constant()), false);
  } else if (code_.size() == 1 && stays_exact) {
    code_.back().is_wide = wide;
  } else {
    code_.push_back({conversion, is_integer() && stays_exact, wide, 1});
    bounds_ = bound_result(conversion, {&bounds_, 1}, is_integer());
  }
}

void Expression::push(const Expression& operand, size_t level) {
  code_.insert(code_.end(), operand.code_.begin(), operand.code_.end());
  depth_ = std::max(depth_, level + operand.depth_);
  terms_ += operand.terms_;
}

Expression Expression::of(Operation operation, std::vector<Expression> operands) {
  const bool of_integers =
      keeps_integers(operation) && std::ranges::all_of(operands, &Expression::is_integer);
  // A square is quick, and its bounds are never negative.
  if ((operation == Operation::power && operands[1].constant() == 2) ||
      (operation == Operation::multiply && operands[0].code_ == operands[1].code_)) {
    operands.pop_back();
    operation = Operation::square;
  }

  const auto bound = [&] {
    std::vector<Interval> intervals;
    intervals.reserve(operands.size());
    for (const Expression& operand : operands) intervals.push_back(operand.bounds_);
    return bound_result(operation, intervals, of_integers);
  };
  const bool is_wide = of_integers && (std::ranges::any_of(operands, &Expression::is_wide) ||
                                       !fits_double(bound()) || operation == Operation::modulo ||
                                       operation == Operation::power);
  const bool is_constant = std::ranges::all_of(
      operands, [](const Expression& operand) { return operand.constant().has_value(); });
  for (Expression& operand : operands) operand.make_wide(is_wide);
  const Interval bounds = bound();

  Expression made = std::move(operands.front());
  for (size_t i = 1; i < operands.size(); ++i) made.push(operands[i], i);
  made.code_.push_back({operation, of_integers, is_wide, static_cast<uint16_t>(operands.size())});
  made.bounds_ = bounds;
  ++made.terms_;
  if (is_constant) {
    Wide value = 0;
    made.evaluate([](uint32_t, size_t, size_t) { return StridedValues(); }, 0, 1, &value);
    return of_constant(value, of_integers);
  }
  if (fits_double(bounds)) made.make_wide(false);
  return made;
}

std::optional<Wide> Expression::constant() const {
  if (code_.back().operation != Operation::constant) return std::nullopt;
  return code_.back().constant;
}

FieldList Expression::inputs() const {
  FieldList list;
  for (const Instruction& instruction : code_) {
    if (instruction.operation == Operation::input) add_field(list, instruction.input);
  }
  return list;
}

Interval Expression::bounds(FunctionRef<Interval(uint32_t, riffle_type)> of_input) const {
  std::vector<Interval> stack;
  stack.reserve(depth_);
  for (const Instruction& next : code_) {
    if (next.operation == Operation::constant) {
      stack.push_back(interval_of(next.constant, next.is_integer));
    } else if (next.operation == Operation::input) {
      stack.push_back(of_input(next.input, next.type));
    } else {
      const size_t first = stack.size() - next.operands;
      stack[first] = bound_result(next.operation, {&stack[first], next.operands}, next.is_integer);
      stack.resize(first + 1);
    }
  }
  return stack.front();
}

}  // namespace riffle
