#include "apps/compact/arguments.h"

#include <algorithm>

#include "apps/terminal/command_line.h"
#include "formats/base/error.h"

namespace riffle::compact {

terminal::Reply run_command_line(int argc, const char* const* argv,
                                 const std::function<void(const Arguments&)>& work) {
  using terminal::add_example;
  using terminal::add_option;
  using terminal::into;

  Arguments arguments;
  Request& request = arguments.request;
  terminal::Program command(
      kProgramName,
      "Write a fully sorted copy of a dataset, with a log for each rank.\nRun it under mpirun, on "
      "any number of ranks.\nA rank whose records exceed its memory sorts them through $TMPDIR.");
  add_option(command, "DATASET", "", into(request.dataset), "The dataset to read")->required();
  add_option(command, "-o,--output", "OUT", into(request.output), "The new dataset")->required();
  add_option(command, "--step", "STEPS", into(request.steps),
             "N, A:B, A:B:STRIDE, last or all (default), or a list of those");

  // The reader and the writer check the values.
  const auto pass_on = [&](const char* name, const char* value_name, const char* help) {
    std::string flag = concat("--", name);
    std::ranges::replace(flag, '_', '-');
    const auto set = [&request, name](const auto& value) { request.options.set(name, value); };
    add_option(command, flag, value_name, set, help);
  };
  pass_on("memory", "SIZE", "For reading, sorting and writing, on each rank (default: 128MiB)");
  pass_on("threads", "N", "Threads on each rank (default: 1)");
  pass_on("compression", "HOW", "auto, packed, snappy or none (default: auto)");
  pass_on("layout", "HOW", "rows or columns (default: each step's own)");
  pass_on("index", "A,B", "Fields with a further range index, or none (default: each step's own)");
  pass_on("ranks_per_file", "N", "Ranks of a node that share a file (default: 1)");
  pass_on("if_exists", "WHAT", "error, append or overwrite (default: error)");
  command.add_flag("-q,--quiet", arguments.quiet, "Print only errors");

  add_example(command, "Sort every step",
              "mpirun -n 16 riffle-compact run.riffle -o sorted.riffle");
  add_example(command, "Sort the last step, with an index on x and more memory",
              "mpirun -n 64 riffle-compact run.riffle --step last --index x --memory 2GiB -o "
              "last.riffle");
  add_example(command, "Go on from step 8000, after a job was cut short",
              "mpirun -n 16 riffle-compact run.riffle --step 8000: --if-exists append -o "
              "sorted.riffle");
  command.callback([&] {
    if (request.output.empty()) throw terminal::UsageError("--output needs the path of a dataset");
    work(arguments);
  });
  return command.run(argc, argv);
}

}  // namespace riffle::compact
