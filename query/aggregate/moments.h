// The count, weight, extremes, means and covariances of each step's records.
#pragma once

#include "query/rows/cursor.h"

namespace riffle {

// The rows of riffle_query_moments, a step to a batch. `execution` outlives the cursor.
std::unique_ptr<Cursor> moment_cursor(Execution& execution, std::vector<Column> columns,
                                      const Options& options);

}  // namespace riffle
