// What the benchmarks' command lines share.
#pragma once

#include <algorithm>
#include <map>

#include "apps/terminal/command_line.h"
#include "bench/harness/trace.h"
#include "formats/base/words.h"

namespace riffle::bench {

using terminal::add_example;
using terminal::add_option;
using terminal::into;

// The parts of "a,b,c".
inline std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> parts;
  for (size_t at = 0; at < list.size();) {
    const size_t end = std::min(list.find(',', at), list.size());
    parts.emplace_back(trim(list.substr(at, end - at)));
    at = end + 1;
  }
  return parts;
}

// Fills `chosen` from a list of words, each of which must be among `choices`.
inline terminal::Setter choose_from(std::vector<std::string> choices,
                                    std::vector<std::string>& chosen) {
  return [choices = std::move(choices), &chosen](const std::string& list) {
    chosen = split_list(list);
    for (const std::string& word : chosen) {
      if (std::ranges::find(choices, word) == choices.end()) {
        fail(RIFFLE_INVALID_ARGUMENT, "there is no '", word, "'; ", suggest(word, choices));
      }
    }
  };
}

inline void add_contenders_option(CLI::App& command, std::vector<std::string>& chosen) {
  std::string help = "Those to run, in turn (default: all):";
  for (const std::string& name : chosen) help += " " + name;
  add_option(command, "-c,--contenders", "A,B", choose_from(chosen, chosen), help);
}

inline void add_writer_options(CLI::App& command, std::map<std::string, std::string>& options) {
  add_option(
      command, "-O,--option", "NAME=VALUE",
      [&options](const std::string& text) {
        const size_t equals = text.find('=');
        if (equals == std::string::npos) fail(RIFFLE_INVALID_ARGUMENT, "write NAME=VALUE");
        options[text.substr(0, equals)] = text.substr(equals + 1);
      },
      "An option of Riffle's writer")
      ->take_all();
}

inline void add_trace_options(CLI::App& command, TraceOptions& trace) {
  command.option_defaults()->group("Records");
  add_option(command, "--records", "N", into(trace.synthetic.records),
             "Synthetic records in the step, over all ranks (default: 16M)");
  add_option(
      command, "--shape", "SHAPE",
      [&trace](const std::string& name) { trace.synthetic.shape = synthetic::parse_shape(name); },
      "vpic (default), uniform, drift, sorted or ties");
  add_option(command, "--trace", "FILE", into(trace.file),
             "A step that riffle-bench-trace has converted, in place of synthetic records");
  add_option(command, "--tie", "FIELD", into(trace.tied_field), "Make this field 0");
  add_option(command, "--tie-percent", "N", into(trace.tied_percent),
             "In so many of every hundred records (default: 100)");
}

// The main() of a benchmark program that is one process.
inline int run_program(terminal::Program& program, int argc, const char* const* argv) {
  try {
    const terminal::Reply reply = program.run(argc, argv);
    reply.print();
    return reply.exit_status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program.get_name().c_str(), error.what());
    return terminal::kExitFailure;
  }
}

}  // namespace riffle::bench
