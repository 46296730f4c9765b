// The formats that Riffle reads, and how a file's first bytes tell which one it has.
#pragma once

#include "formats/import/common/input_file.h"

namespace riffle::importing {

inline constexpr std::string_view kFormatsRead = "VPIC, LAMMPS, openPMD, H5Part or .npy";

struct FormatTraits {
  Format format;
  std::string_view description;
  Reader* open;
};

// Only for a format that this build reads.
const FormatTraits& traits_of(Format format);

// Gives the file back with its format, or with an objection. It does not fail: a file that cannot
// be read may be unrelated.
InputFile recognise(InputFile file);

}  // namespace riffle::importing
