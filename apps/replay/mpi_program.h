// The frame of a program that runs under mpirun. All ranks take the same path through it, because
// every failure reaches them all. Only rank 0 prints.
#pragma once

#include <mpi.h>

#include <csignal>
#include <cstdio>
#include <vector>

#include "apps/replay/mpi_team.h"
#include "apps/terminal/usage.h"

namespace riffle::replay {

// The end of a failure's message, which says what steps were written.
inline std::string complete_steps(const std::vector<int64_t>& written, const std::string& dataset) {
  if (written.empty()) return "";
  return concat("; apart from that, ",
                written.size() == 1
                    ? concat("step ", written.front(), " is")
                    : concat("steps ", written.front(), " to ", written.back(), " are"),
                " complete in ", dataset);
}

// The whole of main. run(argc, argv, team) gives a terminal::Reply, or throws an Error on all
// ranks.
template <typename Run>
int run_mpi_program(const char* name, int argc, char** argv, Run run) {
  MPI_Init(&argc, &argv);
  // Neither a closed pipe nor a limit on file sizes should kill a rank in the middle of a step.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const importing::Team team = world_team();
  terminal::Reply reply;
  try {
    reply = run(argc, argv, team);
  } catch (const Error& error) {
    const bool is_usage = error.status() == RIFFLE_INVALID_ARGUMENT;
    reply = {is_usage ? terminal::kExitUsage : terminal::kExitFailure,
             concat(name, ": ", error.what(), '\n')};
  }
  if (team.share().rank == 0) reply.print();
  // mpirun kills the job when any rank exits with a failure, so rank 0 must have printed by then.
  std::fflush(nullptr);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return reply.exit_status;
}

}  // namespace riffle::replay
