// The unit of each column as text: the user's, the field's own, or that of a LAMMPS unit style.
#pragma once

#include "formats/export/openpmd/openpmd_export.h"

namespace riffle::exporting {

// A text attribute of the dataset, or "".
std::string text_of(const Origin& origin, std::string_view name);

// One for each column, empty if it is not known. The user's must be ones that parse_unit() reads.
std::vector<std::string> column_units(const std::vector<Column>& columns, const Origin& origin,
                                      const OpenPmdOptions& options);

}  // namespace riffle::exporting
