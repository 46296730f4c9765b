// What is to be compacted, and how.
#pragma once

#include "formats/base/options.h"

namespace riffle::compact {

struct Request {
  std::string dataset;
  std::string steps = "all";
  std::string output;
  // Of memory, threads, compression, layout, index, if_exists and ranks_per_file. The first two are
  // each rank's.
  Options options;
};

}  // namespace riffle::compact
