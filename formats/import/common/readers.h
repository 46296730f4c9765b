// The reader of each format. Each is called inside Team::agree(), with at least one file.
#pragma once

#include <memory>
#include <vector>

#include "formats/import/common/input.h"
#include "formats/import/discovery.h"

namespace riffle::importing {

using Reader = std::unique_ptr<Input>(const std::vector<InputFile>& files,
                                      const InputOptions& options, const Team& team);

Reader open_vpic, open_headerless, open_lammps, open_npy, open_openpmd, open_h5part;

}  // namespace riffle::importing
