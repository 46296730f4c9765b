// Random expressions and conditions, each with its value for every record, worked out a row at a
// time.
#pragma once

#include "tests/model/records.h"

namespace riffle::model {

struct Formula {
  std::string text;
  int precedence;  // of its outermost operator, to tell where brackets are needed
  bool is_integer;
  std::vector<Number> values;  // by serial number
};

struct Condition {
  std::string text;
  std::vector<bool> holds;  // by serial number
};

// `step` is the one that has the records.
Formula random_formula(const Records& records, int64_t step, Random& random, int depth);
Formula random_field(const Records& records, Random& random);
Condition random_condition(const Records& records, int64_t step, Random& random, int depth);

// A literal that stands for exactly this number, which is not NaN.
std::string literal_of(Number number, bool is_integer = false);

}  // namespace riffle::model
