// Batches of sorted keys that wait for a round, and a cursor over one owner's slices of them.
#pragma once

#include <boost/container/static_vector.hpp>

#include "libpartition/cut.h"

namespace riffle {

class Outbox {
 public:
  // A stretch of one batch.
  struct Slice {
    std::span<const Key> keys;
    size_t position;  // of its first key in the outbox
    uint32_t target;
    Bytes extras;
  };
  // A new batch, to be filled in.
  struct Room {
    std::span<Key> keys;
    MutableBytes extras;
  };

  // `seed` differs between ranks. `extras` is empty, or has equally many bytes for each key: its
  // weight, or whatever else travels with it.
  Outbox(std::span<Key> storage, uint64_t seed, MutableBytes extras = {})
      : storage_(storage),
        extras_(extras),
        extra_size_(extras.empty() ? 0 : extras.size() / storage.size()),
        seed_(seed) {}

  size_t size() const { return size_; }

  bool has_room(size_t count) const;
  // Adds a batch that fits.
  Room add(size_t count, uint32_t target);

  // A round sends the batches that are there when this rank joins it; more may be added meanwhile.
  void begin_sending() { sending_ = batches_.size(); }
  std::span<const SortedKeys> sending() const { return {batches_.data(), sending_}; }
  void end_sending();

  // Moves the cursor to the keys between two cuts.
  void select(const Cut& low, const Cut& high);
  bool has_slice();
  Slice take(size_t most);

 private:
  static constexpr size_t kMostBatches = 512;

  MutableBytes extras_of(std::span<const Key> keys) const {
    return extras_.subspan((keys.data() - storage_.data()) * extra_size_,
                           keys.size() * extra_size_);
  }

  std::span<Key> storage_;
  MutableBytes extras_;
  size_t extra_size_;
  uint64_t seed_;
  size_t size_ = 0;
  boost::container::static_vector<SortedKeys, kMostBatches> batches_;
  boost::container::static_vector<uint32_t, kMostBatches> targets_;
  size_t sending_ = 0;

  Cut low_;
  Cut high_;
  size_t next_batch_ = 0;
  std::span<const Key> rest_;  // of the batch before it
};

}  // namespace riffle
