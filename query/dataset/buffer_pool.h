// Lends large buffers, and keeps those that come back, so that a query pays for no page faults.
#pragma once

#include <list>
#include <mutex>

#include "libindex/arena.h"

namespace riffle {

// Safe to share between threads. A buffer is reused only for a request of the same size.
class BufferPool {
  struct Held {
    Arena arena;
    MutableBytes bytes;
  };

 public:
  // A buffer that starts on a page and holds garbage. It must not outlive the pool.
  class Loan {
   public:
    Loan(BufferPool& pool, size_t size);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    MutableBytes bytes() const { return held_.front().bytes; }

   private:
    BufferPool& pool_;
    std::list<Held> held_;  // one node, so that giving it back allocates nothing
  };

  explicit BufferPool(size_t most_idle) : most_idle_(most_idle) {}

 private:
  size_t most_idle_;
  size_t idle_size_ = 0;
  std::mutex mutex_;
  std::list<Held> idle_;  // the most recently used first
};

}  // namespace riffle
