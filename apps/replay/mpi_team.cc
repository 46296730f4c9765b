#include "apps/replay/mpi_team.h"

#include <mpi.h>

#include <climits>

namespace riffle::replay {
namespace {

// MPI's own failures end the job, through its default error handler.
std::vector<std::string> all_gather(const std::string& mine, size_t ranks) {
  const uint64_t my_size = mine.size();
  std::vector<uint64_t> sizes(ranks);
  MPI_Allgather(&my_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);

  std::vector<int> counts, starts;
  uint64_t total = 0;
  for (const uint64_t size : sizes) {
    counts.push_back(static_cast<int>(size));
    starts.push_back(static_cast<int>(total));
    total += size;
  }
  if (total > INT_MAX) {
    fail(RIFFLE_NO_MEMORY, "the list of the input's files and frames exceeds 2 GiB; replay it in ",
         "parts, with --if-exists append");
  }
  std::string all(total, '\0');
  MPI_Allgatherv(mine.data(), static_cast<int>(my_size), MPI_CHAR, all.data(), counts.data(),
                 starts.data(), MPI_CHAR, MPI_COMM_WORLD);

  std::vector<std::string> parts(ranks);
  for (size_t rank = 0; rank < ranks; ++rank) parts[rank] = all.substr(starts[rank], counts[rank]);
  return parts;
}

}  // namespace

importing::Team world_team() {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return {{static_cast<uint64_t>(rank), static_cast<uint64_t>(ranks)},
          [ranks](const std::string& mine) { return all_gather(mine, ranks); }};
}

}  // namespace riffle::replay
