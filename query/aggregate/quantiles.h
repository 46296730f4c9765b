// The exact quantiles of each step's keys, or of any other column.
#pragma once

#include "query/rows/cursor.h"

namespace riffle {

// ceil(fraction * count), and at least 1, where the fraction is the shortest decimal that reads
// back as this double: so 0.07 of 100 is 7, although the double is a little more than 0.07.
uint64_t quantile_rank(double fraction, uint64_t count);

// The rows of riffle_query_quantiles_with, a step to a batch. `execution` outlives the cursor.
std::unique_ptr<Cursor> quantile_cursor(Execution& execution, std::span<const double> fractions,
                                        const Options& options);

}  // namespace riffle
