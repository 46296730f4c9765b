// A batch of range queries, in the form that CARP reads: rows of `epoch,min,max`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "apps/riffle/lists/list_file.h"

namespace riffle::lists {

struct BatchQuery {
  size_t line = 0;
  size_t epoch = 0;  // the step's place among the dataset's steps, from 0
  std::string min;   // as text, so that no digit is lost; empty for no bound
  std::string max;
};

// `steps` are the dataset's, ascending. Under a header `step,min,max` the rows give step numbers.
std::vector<BatchQuery> read_query_batch(ListFile& lines, std::span<const int64_t> steps);

}  // namespace riffle::lists
