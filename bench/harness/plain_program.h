// The main() of a program whose arguments are NAME=VALUE. It spares CLI11's time to compile.
#pragma once

#include "apps/terminal/usage.h"
#include "formats/base/error.h"
#include "formats/base/options.h"

namespace riffle::bench {

inline std::string required(const Options& options, std::string_view name) {
  const std::optional<std::string_view> text = options.text(name);
  if (!text) fail(RIFFLE_INVALID_ARGUMENT, name, "= is missing; see --help");
  return std::string(*text);
}

inline int run_plain_program(int argc, char** argv, const char* help, void (*run)(const Options&)) {
  try {
    Options options;
    for (const std::string_view word : std::span(argv + 1, argv + argc)) {
      if (word == "--help" || word == "-h") {
        std::fputs(help, stdout);
        return 0;
      }
      const size_t equals = word.find('=');
      if (equals == word.npos) fail(RIFFLE_INVALID_ARGUMENT, "'", word, "' is not NAME=VALUE");
      options.set(word.substr(0, equals), word.substr(equals + 1));
    }
    run(options);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return terminal::kExitFailure;
  }
}

}  // namespace riffle::bench
