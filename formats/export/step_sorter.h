// Rows whose steps are mixed, as a trajectory's are, put in the order of their steps.
#pragma once

#include "formats/export/table_writer.h"

namespace riffle::exporting {

// `table` gets the rows when the result is finished, and those of one step in the order they came.
// What does not fit a fixed buffer waits in a hidden file beside `path`.
std::unique_ptr<TableWriter> sort_by_step(std::unique_ptr<TableWriter> table,
                                          const std::vector<Column>& columns,
                                          const std::string& path);

}  // namespace riffle::exporting
