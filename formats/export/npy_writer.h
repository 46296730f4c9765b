// NumPy's .npy format: one array of packed records, with a named field for each column.
#pragma once

#include "formats/export/output_stream.h"
#include "formats/export/table_writer.h"

namespace riffle::exporting {

// The stream must be seekable, since the header holds the number of rows.
std::unique_ptr<TableWriter> make_npy_writer(OutputStream stream, std::vector<Column> columns);

}  // namespace riffle::exporting
