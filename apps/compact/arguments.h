// The command line of riffle-compact.
#pragma once

#include <functional>

#include "apps/compact/request.h"
#include "apps/terminal/usage.h"

namespace riffle::compact {

constexpr const char* kProgramName = "riffle-compact";

struct Arguments {
  Request request;
  bool quiet = false;
};

// Calls `work`, unless the command line is wrong or asks only for help or the version.
terminal::Reply run_command_line(int argc, const char* const* argv,
                                 const std::function<void(const Arguments&)>& work);

}  // namespace riffle::compact
