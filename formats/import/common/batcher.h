// Collects the records that a reader decodes, and hands them on in large packed batches.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

namespace riffle::importing {

class Batcher {
 public:
  using Consumer = std::function<void(const std::byte* records, size_t count)>;

  struct Room {
    std::byte* records;
    size_t count;
  };

  Batcher(size_t record_size, size_t batch_bytes, Consumer consume)
      : record_size_(record_size),
        capacity_(std::max<size_t>(1, batch_bytes / record_size)),
        buffer_(std::make_unique_for_overwrite<std::byte[]>(capacity_ * record_size)),
        consume_(std::move(consume)) {}

  // Room for between 1 and `wanted` records, all of which the caller fills before its next call.
  Room claim(uint64_t wanted) {
    if (filled_ == capacity_) flush();
    const Room room{buffer_.get() + filled_ * record_size_,
                    std::min<uint64_t>(wanted, capacity_ - filled_)};
    filled_ += room.count;
    return room;
  }

  void flush() {
    if (filled_ > 0) consume_(buffer_.get(), std::exchange(filled_, 0));
  }

 private:
  size_t record_size_;
  size_t capacity_;
  size_t filled_ = 0;
  std::unique_ptr<std::byte[]> buffer_;
  Consumer consume_;
};

}  // namespace riffle::importing
