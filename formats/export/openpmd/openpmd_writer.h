// The files, groups and attributes of an openPMD series. Only a build with HDF5 has this.
#pragma once

#include "formats/export/openpmd/file_pattern.h"
#include "formats/export/openpmd/species_plan.h"

namespace riffle::exporting {

std::unique_ptr<TableWriter> make_openpmd_writer(FilePattern files, std::vector<Column> columns,
                                                 Origin origin, SpeciesPlan plan);

}  // namespace riffle::exporting
