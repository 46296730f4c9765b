// CSV with a header, quoted as RFC 4180 says, with LF line ends.
//
// Floats take the shortest form that reads back exactly. A bytesN value loses its NUL padding; if
// it is not text, it is written whole as "0x" and hexadecimal digits. Text that a spreadsheet would
// run as a formula gets an apostrophe in front.
#pragma once

#include "formats/export/output_stream.h"
#include "formats/export/table_writer.h"

namespace riffle::exporting {

std::unique_ptr<TableWriter> make_csv_writer(OutputStream stream,
                                             const std::vector<Column>& columns, size_t threads);

}  // namespace riffle::exporting
