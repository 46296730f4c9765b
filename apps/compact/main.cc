// riffle-compact: writes a fully sorted copy of a dataset, on many ranks.
#include "apps/compact/arguments.h"
#include "apps/compact/step_log.h"
#include "apps/replay/mpi_program.h"

namespace riffle::compact {
namespace {

void compact(const Arguments& arguments, const importing::Team& team) {
  Compaction compaction(arguments.request, team);
  std::vector<int64_t> written;
  try {
    for (const CatalogEntry& entry : compaction.steps()) {
      StepLog log(entry, team.share().rank == 0 && !arguments.quiet);
      log.finish(compaction.copy(entry, log.progress()));
      written.push_back(entry.id.step);
    }
    compaction.close();
  } catch (const Error& error) {
    fail(error.status(), error.what(), replay::complete_steps(written, arguments.request.output));
  }
}

terminal::Reply run(int argc, const char* const* argv, const importing::Team& team) {
  return run_command_line(argc, argv,
                          [&](const Arguments& arguments) { compact(arguments, team); });
}

}  // namespace
}  // namespace riffle::compact

int main(int argc, char** argv) {
  return riffle::replay::run_mpi_program(riffle::compact::kProgramName, argc, argv,
                                         riffle::compact::run);
}
