#include "query/dataset/buffer_pool.h"

#include <algorithm>

namespace riffle {

BufferPool::Loan::Loan(BufferPool& pool, size_t size) : pool_(pool) {
  {
    const std::lock_guard lock(pool.mutex_);
    const auto fits = std::find_if(pool.idle_.begin(), pool.idle_.end(),
                                   [size](const Held& idle) { return idle.bytes.size() == size; });
    if (fits != pool.idle_.end()) {
      held_.splice(held_.begin(), pool.idle_, fits);
      pool.idle_size_ -= size;
      return;
    }
  }
  Arena arena(size);
  const MutableBytes bytes = arena.take(size);
  held_.push_back({std::move(arena), bytes});
}

BufferPool::Loan::~Loan() {
  const std::lock_guard lock(pool_.mutex_);
  pool_.idle_size_ += bytes().size();
  pool_.idle_.splice(pool_.idle_.begin(), held_);
  for (; pool_.idle_size_ > pool_.most_idle_; pool_.idle_.pop_back()) {
    pool_.idle_size_ -= pool_.idle_.back().bytes.size();
  }
}

}  // namespace riffle
