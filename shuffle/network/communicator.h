// Riffle's private duplicate of the caller's communicator, and its blocking collectives. Those are
// used only where all ranks are known to be in the same call: in open, and after a roll call.
#pragma once

#include <mpi.h>

#include <vector>

#include "formats/base/bytes.h"
#include "shuffle/network/failure.h"

namespace riffle {

// Throws RIFFLE_MPI_ERROR unless `code` is MPI_SUCCESS.
void check_mpi(int code, const char* call);

// Whether MPI is initialised and not yet finalised.
bool mpi_running();

// Fails unless MPI is running and a writer can use this communicator.
void check_communicator(MPI_Comm callers);

class Communicator {
 public:
  explicit Communicator(MPI_Comm callers);
  Communicator(Communicator&& other) noexcept;
  Communicator& operator=(Communicator&&) = delete;
  ~Communicator();

  MPI_Comm get() const { return comm_; }
  uint32_t rank() const { return static_cast<uint32_t>(rank_); }
  uint32_t size() const { return static_cast<uint32_t>(size_); }
  bool is_root() const { return rank_ == 0; }

  // Gives every rank the failure of the lowest rank that has one. Returns whether there is none.
  bool agree(Failure& failure) const;

  int64_t least(int64_t number) const {
    int64_t least = 0;
    check_mpi(MPI_Allreduce(&number, &least, 1, MPI_INT64_T, MPI_MIN, comm_), "MPI_Allreduce");
    return least;
  }

  template <typename T>
  void broadcast(T& value) const {
    broadcast_bytes(&value, sizeof(T), 0);
  }
  void broadcast_bytes(void* data, size_t size, int from) const;
  // The root's `all` has room for as many values from each rank.
  template <typename T>
  void gather(std::span<const T> values, T* all) const {
    const auto size = static_cast<int>(values.size_bytes());
    check_mpi(MPI_Gather(values.data(), size, MPI_BYTE, all, size, MPI_BYTE, 0, comm_),
              "MPI_Gather");
  }
  // Replaces the root's numbers with their sums over all ranks.
  void sum(std::span<uint64_t> numbers) const {
    check_mpi(
        MPI_Reduce(is_root() ? MPI_IN_PLACE : numbers.data(), is_root() ? numbers.data() : nullptr,
                   static_cast<int>(numbers.size()), MPI_UINT64_T, MPI_SUM, 0, comm_),
        "MPI_Reduce");
  }

  // Sets leaders[i] to the lowest rank that shares memory with rank i.
  void find_node_leaders(std::span<uint32_t> leaders) const;

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace riffle
