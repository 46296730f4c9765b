// Makes the writer's polls block, as if its patience had no end. SimGrid charges simulated time for
// every poll, and its MPI_Testany never completes an eager send.
#include <mpi.h>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int MPI_Testany(int count, MPI_Request* requests, int* index, int* flag,
                           MPI_Status* status) {
  *flag = 1;
  return PMPI_Waitany(count, requests, index, status);
}

// Every simulated rank goes on appending, so it joins each round without being asked.
extern "C" int MPI_Iprobe(int, int, MPI_Comm, int* flag, MPI_Status*) {
  *flag = 0;
  return MPI_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
