// What the programs that run under MPI share.
#pragma once

#include <mpi.h>

#include "bench/harness/digest.h"
#include "bench/harness/program.h"

namespace riffle::bench {

inline synthetic::Share my_share() {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return {static_cast<uint64_t>(rank), static_cast<uint64_t>(ranks)};
}

inline uint64_t over_ranks(uint64_t value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, operation, MPI_COMM_WORLD);
  return value;
}

inline Digest over_ranks(const Digest& digest) {
  return {over_ranks(digest.rows, MPI_SUM), over_ranks(digest.checksum, MPI_SUM)};
}

inline bool on_any_rank(bool holds) { return over_ranks(holds ? 1 : 0, MPI_MAX) != 0; }

inline double longest_of_ranks(double seconds) {
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

template <typename Work>
void on_first_rank(const Work& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (my_share().rank == 0) work();
  MPI_Barrier(MPI_COMM_WORLD);
}

// The main() of such a program. `define` gives it its options and its callback.
template <typename Define>
int run_on_ranks(int argc, char** argv, const std::string& purpose, const Define& define) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    terminal::Program program(program_invocation_short_name, purpose + " Run it under mpirun.");
    define(program);
    const terminal::Reply reply = program.run(argc, argv);
    if (my_share().rank == 0) reply.print();
    status = reply.exit_status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    MPI_Abort(MPI_COMM_WORLD, terminal::kExitFailure);
  }
  MPI_Finalize();
  return status;
}

}  // namespace riffle::bench
