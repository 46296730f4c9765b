// The options that say how much of the machine a command may use.
#pragma once

#include <optional>
#include <string>

#include "apps/handles/handles.h"

namespace riffle::cli {

struct Resources {
  api::Options options() const;
  size_t thread_count() const;

  std::optional<std::string> memory;
  std::optional<uint64_t> threads;
  std::optional<std::string> plan;
};

}  // namespace riffle::cli
