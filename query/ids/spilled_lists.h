// Many lists of words in one temporary file, in a fixed amount of memory.
#pragma once

#include <vector>

#include "formats/base/function_ref.h"
#include "formats/io/temporary_file.h"

namespace riffle {

// A list is a chain of chunks, each of which starts with the place and size of the one before. A
// chunk has an even number of words unless it is the last, so that pairs stay together.
class SpilledLists {
 public:
  // The memory is taken until finish().
  SpilledLists(size_t lists, size_t memory);

  size_t size() const { return lists_.size(); }

  void add(size_t list, uint64_t word) {
    List& own = lists_[list];
    buffers_[list * chunk_words_ + own.buffered] = word;
    if (++own.buffered == chunk_words_) flush(list);
  }
  void finish();

  // After finish(), gives a list's words in no particular order. Threads may call it at once.
  void for_each_chunk(size_t list, FunctionRef<void(std::span<const uint64_t>)> visit) const;

 private:
  static constexpr size_t kHeaderWords = 2;

  struct List {
    uint64_t latest_offset = 0;
    uint64_t latest_words = 0;
    size_t buffered = kHeaderWords;
  };

  void flush(size_t list);

  TemporaryFile file_;
  size_t chunk_words_;
  std::vector<List> lists_;
  std::vector<uint64_t> buffers_;
};

}  // namespace riffle
