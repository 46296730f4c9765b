#include "query/ids/spilled_lists.h"

#include <algorithm>

namespace riffle {

SpilledLists::SpilledLists(size_t lists, size_t memory)
    : chunk_words_(std::clamp<size_t>(memory / lists, 128, 64 * kKiB) / (2 * sizeof(uint64_t)) * 2),
      lists_(lists),
      buffers_(lists * chunk_words_) {}

void SpilledLists::flush(size_t list) {
  List& own = lists_[list];
  const std::span chunk(&buffers_[list * chunk_words_], own.buffered);
  chunk[0] = own.latest_offset;
  chunk[1] = own.latest_words;
  own = {file_.append(bytes_of(chunk)), chunk.size()};
}

void SpilledLists::finish() {
  for (size_t list = 0; list < lists_.size(); ++list) {
    if (lists_[list].buffered > kHeaderWords) flush(list);
  }
  buffers_ = std::vector<uint64_t>();
}

void SpilledLists::for_each_chunk(size_t list,
                                  FunctionRef<void(std::span<const uint64_t>)> visit) const {
  std::vector<uint64_t> chunk{lists_[list].latest_offset, lists_[list].latest_words};
  while (chunk[1] > 0) {
    const uint64_t offset = chunk[0];
    chunk.resize(chunk[1]);
    file_.read(offset, mutable_bytes_of(std::span(chunk)));
    visit(std::span(chunk).subspan(kHeaderWords));
  }
}

}  // namespace riffle
