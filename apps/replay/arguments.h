// What the command line of riffle-replay asks for.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "apps/replay/defined_fields.h"
#include "apps/replay/synthetic.h"
#include "apps/terminal/usage.h"
#include "formats/import/common/input.h"

namespace riffle::replay {

constexpr const char* kProgramName = "riffle-replay";

struct Arguments {
  // Throws a UsageError if the parts do not go together.
  void check() const;

  std::string output;
  importing::InputOptions input;
  std::vector<Definition> definitions;

  std::optional<synthetic::Shape> shape;
  std::optional<uint64_t> records, steps, seed;

  std::map<std::string, std::string> writer_options;  // by their names in write.h
  bool is_async = false;
  bool quiet = false;
};

// Calls `work`, unless the command line is wrong or asks for help.
terminal::Reply run_command_line(int argc, const char* const* argv,
                                 const std::function<void(const Arguments&)>& work);

}  // namespace riffle::replay
