#include <csignal>

#include "apps/riffle/commands.h"
#include "apps/riffle/console.h"
#include "formats/base/error.h"
#include "formats/export/output_stream.h"
#include "formats/export/staged_file.h"

namespace riffle::cli {
namespace {

int run(int argc, const char* const* argv) {
  try {
    const terminal::Reply reply = run_command_line(argc, argv);
    if (reply.exit_status == 0) {
      print(reply.text);
    } else {
      reply.print();
    }
    return reply.exit_status;
  } catch (const exporting::ClosedPipe&) {
    return 0;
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
