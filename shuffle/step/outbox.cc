#include "shuffle/step/outbox.h"

#include <algorithm>

#include "formats/base/checksum.h"

namespace riffle {

bool Outbox::has_room(size_t count) const {
  return count == 0 || (batches_.size() < kMostBatches && size_ + count <= storage_.size());
}

Outbox::Room Outbox::add(size_t count, uint32_t target) {
  const std::span<Key> keys = storage_.subspan(size_, count);
  seed_ = mix_bits(seed_ + 1);
  batches_.push_back({keys, static_cast<uint32_t>(seed_)});
  targets_.push_back(target);
  size_ += count;
  return {keys, extras_of(keys)};
}

void Outbox::end_sending() {
  const auto sent = static_cast<ptrdiff_t>(sending_);
  batches_.erase(batches_.begin(), batches_.begin() + sent);
  targets_.erase(targets_.begin(), targets_.begin() + sent);
  sending_ = 0;
  size_ = 0;
  for (SortedKeys& batch : batches_) {
    std::memmove(&storage_[size_], batch.keys.data(), batch.keys.size_bytes());
    if (const Bytes extras = extras_of(batch.keys); !extras.empty()) {
      std::memmove(&extras_[size_ * extra_size_], extras.data(), extras.size());
    }
    batch.keys = storage_.subspan(size_, batch.keys.size());
    size_ += batch.keys.size();
  }
}

void Outbox::select(const Cut& low, const Cut& high) {
  low_ = low;
  high_ = high;
  next_batch_ = 0;
  rest_ = {};
}

bool Outbox::has_slice() {
  while (rest_.empty() && next_batch_ < sending_) {
    const SortedKeys& batch = batches_[next_batch_++];
    rest_ = batch.keys.first(batch.count_below(high_)).subspan(batch.count_below(low_));
  }
  return !rest_.empty();
}

Outbox::Slice Outbox::take(size_t most) {
  const std::span<const Key> keys = rest_.first(std::min(most, rest_.size()));
  rest_ = rest_.subspan(keys.size());
  return {keys, static_cast<size_t>(keys.data() - storage_.data()), targets_[next_batch_ - 1],
          extras_of(keys)};
}

}  // namespace riffle
