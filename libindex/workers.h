// A private pool of threads. The caller takes part in its own work, so the work gets done with
// however many threads the system lets start, and with none.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <thread>

#include "formats/base/function_ref.h"

namespace riffle {

// A thread that never takes a signal meant for the host.
std::thread start_thread(std::function<void()> work);

// Safe to share between threads. Threads start when there is work for them, and end when they have
// had none for a second. In the child of a fork, the caller works alone.
class Workers {
 public:
  // `threads` includes the caller, and more than `cores` are not used.
  explicit Workers(size_t threads, size_t cores = available_cores());
  ~Workers();

  static size_t available_cores();
  // For a reader that was given no number. It may share a large machine with many users.
  static size_t default_threads();

  // The most threads that one for_each uses.
  size_t threads() const { return threads_; }

  // Calls work(0) to work(count - 1), perhaps at once, and rethrows one of their failures. The
  // calls may use the pool too, but must not wait for one another. It works even if allocation
  // fails.
  void for_each(size_t count, FunctionRef<void(size_t)> work) const;

 private:
  class Pool;
  size_t threads_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace riffle
