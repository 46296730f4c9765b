// The formats that Riffle can name but does not read, and what to do about each.
#pragma once

#include <string>
#include <string_view>

#include "formats/import/common/binary_file.h"

namespace riffle::importing {

// Public because Gadget's snapshots can also be HDF5, and recognition.cc detects those.
inline constexpr std::string_view kGadget =
    " is a Gadget snapshot, which Riffle does not read; load it with yt or pynbody and save the "
    "particles as .npy";

// Each gives the rest of a sentence that starts with the path, or nothing if the format is not one
// of these. `head` is the start of the file.
std::string_view unread_file_format(const BinaryFile& file, std::string_view head);
std::string_view unread_directory_format(const std::string& path);

}  // namespace riffle::importing
