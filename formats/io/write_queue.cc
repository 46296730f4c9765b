#include "formats/io/write_queue.h"

#include <linux/aio_abi.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace riffle {

WriteQueue::~WriteQueue() {
  if (context_ != 0) syscall(SYS_io_destroy, context_);
}

bool WriteQueue::submit(iocb& request) {
  if (!tried_setup_) {
    tried_setup_ = true;
    if (syscall(SYS_io_setup, kFlushSlot + 1, &context_) != 0) context_ = 0;
  }
  iocb* requests = &request;
  return context_ != 0 && syscall(SYS_io_submit, context_, 1L, &requests) == 1;
}

int WriteQueue::collect(long least) {
  std::array<io_event, kFlushSlot + 1> events;
  const long count =
      syscall(SYS_io_getevents, context_, least, events.size(), events.data(), nullptr);
  if (count < 0) return errno == EINTR ? 0 : errno;
  for (const io_event& event : std::span(events).first(static_cast<size_t>(count))) {
    if (event.data == kFlushSlot) {
      flushing_ = false;
      if (flush_error_ == 0) flush_error_ = static_cast<int>(-event.res);
    } else {
      results_[event.data] = event.res;
    }
  }
  return 0;
}

void WriteQueue::start(int descriptor, uint64_t offset, Bytes bytes) {
  const size_t slot = started_++ % results_.size();
  iocb request{};
  request.aio_data = slot;
  request.aio_lio_opcode = IOCB_CMD_PWRITE;
  request.aio_fildes = static_cast<uint32_t>(descriptor);
  request.aio_buf = reinterpret_cast<uintptr_t>(bytes.data());
  request.aio_nbytes = bytes.size();
  request.aio_offset = static_cast<int64_t>(offset);
  results_[slot] = submit(request) ? std::nullopt : std::optional<int64_t>(0);
}

int64_t WriteQueue::finish() {
  std::optional<int64_t>& result = results_[finished_++ % results_.size()];
  while (!result) {
    if (const int error = collect(1); error != 0) return -error;
  }
  return *result;
}

void WriteQueue::start_flush(int descriptor) {
  if (flushing_) collect(0);
  if (flushing_) return;
  iocb request{};
  request.aio_data = kFlushSlot;
  request.aio_lio_opcode = IOCB_CMD_FDSYNC;
  request.aio_fildes = static_cast<uint32_t>(descriptor);
  flushing_ = submit(request);
}

int WriteQueue::finish_flushes() {
  while (flushing_) {
    if (const int error = collect(1); error != 0) return error;
  }
  return std::exchange(flush_error_, 0);
}

}  // namespace riffle
