// Arrays with equally many elements, in one borrowed buffer.
#pragma once

#include <numeric>

#include "query/dataset/buffer_pool.h"

namespace riffle {

class ColumnArrays {
 public:
  static constexpr size_t kCacheLine = 64;

  // `sizes` has the size of each array's elements. It takes `memory`, or what one row needs.
  ColumnArrays(BufferPool& pool, size_t memory, const std::vector<size_t>& sizes)
      : row_size_(std::accumulate(sizes.begin(), sizes.end(), size_t{0})),
        memory_(pool, std::max(memory, padding_of(sizes) + row_size_)),
        capacity_((memory_.bytes().size() - padding_of(sizes)) / row_size_) {
    arrays_.reserve(sizes.size());
    uint8_t* next = memory_.bytes().data();
    for (const size_t size : sizes) {
      arrays_.push_back(next);
      // An odd number of lines keeps the arrays from competing for the same sets of the cache.
      next += (divide_up(capacity_ * size, kCacheLine) | 1) * kCacheLine;
    }
  }

  size_t row_size() const { return row_size_; }
  size_t capacity() const { return capacity_; }
  // It starts a cache line.
  uint8_t* operator[](size_t array) const { return arrays_[array]; }

 private:
  static size_t padding_of(const std::vector<size_t>& sizes) {
    return 2 * kCacheLine * sizes.size();
  }

  size_t row_size_;
  BufferPool::Loan memory_;
  size_t capacity_;
  std::vector<uint8_t*> arrays_;
};

}  // namespace riffle
