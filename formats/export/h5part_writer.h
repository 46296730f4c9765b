// H5Part, as ParaView and VisIt read it.
//
// Those readers look for groups Step#0, Step#1 and so on, without gaps. So a group's number counts
// the steps that have rows, in ascending order, and its attributes `step` and `TimeValue` hold the
// simulation's own step number and time. Each other column is a dataset of its own type.
#pragma once

#include "formats/export/staged_file.h"
#include "formats/export/table_writer.h"

namespace riffle::exporting {

// The rows' steps must ascend.
std::unique_ptr<TableWriter> make_h5part_writer(const StagedFile& file,
                                                std::vector<Column> columns);

}  // namespace riffle::exporting
