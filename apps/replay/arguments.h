// What the command line of riffle-replay asks for.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "apps/replay/synthetic.h"
#include "apps/terminal/command_line.h"
#include "formats/import/common/input.h"

namespace riffle::replay {

constexpr const char* kProgramName = "riffle-replay";

struct Arguments {
  // Throws a UsageError if the parts do not go together.
  void check() const;
  // The same for the flags that only some formats have, once the format is known.
  void check_format(const std::string& format) const;

  std::string output;
  importing::InputOptions input;

  std::optional<synthetic::Shape> shape;
  std::optional<uint64_t> records, steps, seed;

  std::map<std::string, std::string> writer_options;  // by their names in write.h
  bool quiet = false;
};

// Parsing with the result fills `arguments`.
terminal::Command describe_command_line(Arguments& arguments);

}  // namespace riffle::replay
