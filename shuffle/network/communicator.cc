#include "shuffle/network/communicator.h"

#include <utility>

namespace riffle {

void check_mpi(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  fail(RIFFLE_MPI_ERROR, call, " failed: ", text.data());
}

bool mpi_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

void check_communicator(MPI_Comm callers) {
  if (!mpi_running()) {
    fail(RIFFLE_OUT_OF_ORDER, "a writer can be opened only between MPI_Init and MPI_Finalize");
  }
  if (callers == MPI_COMM_NULL) fail(RIFFLE_INVALID_ARGUMENT, "the communicator is MPI_COMM_NULL");
  int inter = 0;
  check_mpi(MPI_Comm_test_inter(callers, &inter), "MPI_Comm_test_inter");
  if (inter != 0) {
    fail(RIFFLE_INVALID_ARGUMENT, "the communicator joins two groups; pass one of them, or merge");
  }
}

Communicator::Communicator(MPI_Comm callers) {
  check_mpi(MPI_Comm_rank(callers, &rank_), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(callers, &size_), "MPI_Comm_size");
  check_mpi(MPI_Comm_dup(callers, &comm_), "MPI_Comm_dup");
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
}

Communicator::Communicator(Communicator&& other) noexcept
    : comm_(std::exchange(other.comm_, MPI_COMM_NULL)), rank_(other.rank_), size_(other.size_) {}

Communicator::~Communicator() {
  if (comm_ != MPI_COMM_NULL && mpi_running()) MPI_Comm_free(&comm_);
}

bool Communicator::agree(Failure& failure) const {
  const int own = failure ? rank_ : size_;
  int lowest = 0;
  check_mpi(MPI_Allreduce(&own, &lowest, 1, MPI_INT, MPI_MIN, comm_), "MPI_Allreduce");
  if (lowest == size_) return true;
  broadcast_bytes(&failure, sizeof(failure), lowest);
  failure.rank = lowest;
  return false;
}

void Communicator::broadcast_bytes(void* data, size_t size, int from) const {
  check_mpi(MPI_Bcast(data, static_cast<int>(size), MPI_BYTE, from, comm_), "MPI_Bcast");
}

void Communicator::find_node_leaders(std::span<uint32_t> leaders) const {
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node),
            "MPI_Comm_split_type");
  int leader = 0;
  const int code = MPI_Allreduce(&rank_, &leader, 1, MPI_INT, MPI_MIN, node);
  MPI_Comm_free(&node);
  check_mpi(code, "MPI_Allreduce");
  check_mpi(MPI_Allgather(&leader, 1, MPI_INT, leaders.data(), 1, MPI_INT, comm_), "MPI_Allgather");
}

}  // namespace riffle
