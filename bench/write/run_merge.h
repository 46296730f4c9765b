// Reading and merging for the external sort.
#pragma once

#include "bench/harness/descriptor.h"
#include "formats/schema/key_order.h"
#include "formats/schema/schema.h"

namespace riffle::bench {

// Reads a stretch of a file once, a buffer at a time. The kernel fetches the next buffer meanwhile,
// and drops those that were read.
class Stream {
 public:
  Stream(const Descriptor& file, uint64_t begin, uint64_t end, MutableBytes buffer)
      : file_(&file), offset_(begin), end_(end), buffer_(buffer) {}

  // Empty at the end.
  Bytes next() {
    // Linux shortens a larger request to read ahead.
    constexpr uint64_t kMostAdvised = 512 * kKiB;
    const Bytes bytes = file_->read(offset_, buffer_.first(upcoming()));
    if (bytes.empty()) return bytes;
    posix_fadvise(file_->get(), offset_, bytes.size(), POSIX_FADV_DONTNEED);
    offset_ += bytes.size();
    for (uint64_t at = 0; at < upcoming(); at += kMostAdvised) {
      posix_fadvise(file_->get(), offset_ + at, std::min(kMostAdvised, upcoming() - at),
                    POSIX_FADV_WILLNEED);
    }
    return bytes;
  }

 private:
  size_t upcoming() const { return std::min<uint64_t>(buffer_.size(), end_ - offset_); }

  const Descriptor* file_;
  uint64_t offset_;
  uint64_t end_;
  MutableBytes buffer_;
};

// Calls emit with every record of the sorted streams, in the order of their keys of type T. It is a
// tree of losers whose entries compare as one integer, so that it has no branch to mispredict.
template <typename T, typename Emit>
void merge_streams(std::span<Stream> streams, const KeyedSchema& schema, Emit emit) {
  using Entry = unsigned __int128;  // the key, and below it the stream
  constexpr Entry kEnded = ~Entry{0};
  const size_t size = schema.record_size();
  const size_t key_offset = schema.key_field().offset;
  std::vector<Bytes> waiting(streams.size());
  const auto front = [&](size_t stream) -> Entry {
    Bytes& records = waiting[stream];
    if (records.empty()) records = streams[stream].next();
    if (records.empty()) return kEnded;
    __builtin_prefetch(&records[std::min(4 * size, records.size() - 1)]);
    return Entry{key_at<T>(&records[key_offset])} << 64 | stream;
  };

  const size_t leaves = std::bit_ceil(streams.size());
  std::vector<Entry> winners(2 * leaves, kEnded), losers(leaves);
  for (size_t i = 0; i < streams.size(); ++i) winners[leaves + i] = front(i);
  for (size_t node = leaves - 1; node > 0; --node) {
    std::tie(winners[node], losers[node]) = std::minmax(winners[2 * node], winners[2 * node + 1]);
  }

  for (Entry winner = winners[1]; winner != kEnded;) {
    const auto stream = static_cast<size_t>(winner);
    emit(waiting[stream].first(size));
    waiting[stream] = waiting[stream].subspan(size);
    winner = front(stream);
    for (size_t node = (leaves + stream) / 2; node > 0; node /= 2) {
      const Entry other = losers[node];
      const Entry swap = (winner ^ other) & -Entry{other < winner};
      losers[node] = other ^ swap;
      winner ^= swap;
    }
  }
}

}  // namespace riffle::bench
