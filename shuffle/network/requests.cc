#include "shuffle/network/requests.h"

#include <algorithm>

namespace riffle {
namespace {

// A message that has arrived may take MPI a few calls to notice.
constexpr int kTries = 4;

}  // namespace

Requests::Requests(const Communicator& communicator) : comm_(communicator.get()) {
  requests_.fill(MPI_REQUEST_NULL);
}

// Only a failure of MPI itself leaves anything in flight.
Requests::~Requests() {
  for (MPI_Request& request : requests_) {
    if (request == MPI_REQUEST_NULL || !mpi_running()) continue;
    MPI_Cancel(&request);
    MPI_Request_free(&request);
  }
}

Requests::Slot Requests::claim(size_t count) {
  const auto first = static_cast<Slot>(claimed_);
  if (first + count > kSlots) fail(RIFFLE_INTERNAL_ERROR, "too many requests");
  claimed_ += static_cast<int>(count);
  return first;
}

void Requests::send(Slot slot, Bytes bytes, uint32_t to, int tag, bool synchronous) {
  const int size = static_cast<int>(bytes.size());
  const int peer = static_cast<int>(to);
  MPI_Request* request = &requests_[slot];
  receiving_[slot] = false;
  check_mpi(synchronous ? MPI_Issend(bytes.data(), size, MPI_BYTE, peer, tag, comm_, request)
                        : MPI_Isend(bytes.data(), size, MPI_BYTE, peer, tag, comm_, request),
            "sending");
}

void Requests::receive(Slot slot, MutableBytes into, int from, int tag) {
  receiving_[slot] = true;
  check_mpi(MPI_Irecv(into.data(), static_cast<int>(into.size()), MPI_BYTE, from, tag, comm_,
                      &requests_[slot]),
            "MPI_Irecv");
}

bool Requests::any_busy(Slot first, size_t count) const {
  return std::any_of(&requests_[first], &requests_[first] + count,
                     [](MPI_Request request) { return request != MPI_REQUEST_NULL; });
}

void Requests::note_ended(int index, const MPI_Status& status) {
  if (index == MPI_UNDEFINED) fail(RIFFLE_INTERNAL_ERROR, "a round waits for nothing");
  int size = 0;
  if (receiving_[index]) check_mpi(MPI_Get_count(&status, MPI_BYTE, &size), "MPI_Get_count");
  sizes_[index] = static_cast<size_t>(size);
}

bool Requests::test() {
  int index = 0;
  int ended = 0;
  MPI_Status status;
  for (int tries = 0; tries < kTries && ended == 0; ++tries) {
    check_mpi(MPI_Testany(claimed_, requests_.data(), &index, &ended, &status), "MPI_Testany");
  }
  if (ended != 0) note_ended(index, status);
  return ended != 0;
}

void Requests::wait() {
  int index = 0;
  MPI_Status status;
  check_mpi(MPI_Waitany(claimed_, requests_.data(), &index, &status), "MPI_Waitany");
  note_ended(index, status);
}

bool Requests::has_arrived(int tag) const {
  int arrived = 0;
  for (int tries = 0; tries < kTries && arrived == 0; ++tries) {
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tag, comm_, &arrived, MPI_STATUS_IGNORE), "MPI_Iprobe");
  }
  return arrived != 0;
}

}  // namespace riffle
