#include <csignal>

#include "apps/riffle/commands.h"
#include "apps/riffle/console.h"
#include "formats/base/error.h"
#include "formats/export/output_stream.h"
#include "formats/export/staged_file.h"

namespace riffle::cli {
namespace {

terminal::Command describe_program() {
  terminal::Command program("riffle", "Query and maintain the datasets that Riffle writes.");
  program.subcommands = {info_command(),     query_command(), top_command(),    hist_command(),
                         quantile_command(), track_command(), verify_command(), drop_command(),
                         compact_command(),  report_command()};
  program.example("See what a dataset holds", "riffle info run.riffle");
  program.example(
      "Follow the 100 highest keys of the last step through every step",
      "riffle top run.riffle -n 100 --step last | riffle track run.riffle --ids-from -");
  program.example("Learn more about a command", "riffle query --help");
  return program;
}

int run(int argc, const char* const* argv) {
  const terminal::Command program = describe_program();
  const terminal::ParsedCommandLine parsed = terminal::parse_command_line(program, argc, argv);
  if (parsed.exit_status != 0) {
    parsed.print();
    return parsed.exit_status;
  }
  try {
    if (parsed.command == nullptr) {
      print(parsed.text);
    } else {
      parsed.command->run();
    }
    return 0;
  } catch (const exporting::ClosedPipe&) {
    return 0;
  } catch (const terminal::UsageError& error) {
    const std::string message =
        terminal::usage_message("riffle " + parsed.command->name, error.what());
    terminal::ParsedCommandLine{nullptr, terminal::kExitUsage, message}.print();
    return terminal::kExitUsage;
  } catch (const Error& error) {
    tell(error.what());
    if (error.status() == RIFFLE_STALE)
      tell("run the command again to see the steps as they are now");
    return error.status() == RIFFLE_INVALID_ARGUMENT ? terminal::kExitUsage
                                                     : terminal::kExitFailure;
  }
}

}  // namespace
}  // namespace riffle::cli

int main(int argc, char** argv) {
  // A closed pipe and the limit on a file's size then show as failed writes, which clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  riffle::exporting::StagedFile::remove_on_signals();

  int status = riffle::terminal::kExitFailure;
  riffle::catch_all([&] { status = riffle::cli::run(argc, argv); },
                    [](riffle_status, const char* message) { riffle::cli::tell(message); });
  return status;
}
