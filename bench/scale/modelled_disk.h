// One rank's share of a modelled store. A log's bytes are dropped, and only take simulated time: at
// a fixed rate, in the background, as with direct I/O. The catalog and manifests are really
// written.
#pragma once

#include "formats/io/file_system.h"

namespace riffle::scale {

std::unique_ptr<FileSystem> modelled_disk(double bytes_per_second);

}  // namespace riffle::scale
