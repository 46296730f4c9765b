// Where a log's bytes lie in its file.
//
// Logs that share a file take turns, a stripe each, so none needs to know how much the others
// write. Stripes double from 4 KiB to 4 MiB: small logs stay close together and large ones are
// written in large pieces. What a log leaves unused is a hole of zeros. In a bundle, the logs of
// one rank's steps follow one another in its slot.
#pragma once

#include "formats/log/run.h"

namespace riffle {

struct LogPlace {
  uint32_t file = 0;
  uint32_t slot = 0;
  uint32_t slots = 1;
  uint64_t base = 0;  // the bytes before the log in its slot

  // The part of the file where `extent` of the log starts: all of it, or up to its stripe's end.
  Extent first_piece(Extent extent) const {
    constexpr uint64_t kSmallest = 4 * kKiB;
    constexpr uint64_t kLargest = 4 * kMiB;
    extent.offset += base;
    if (slots == 1) return extent;
    const uint64_t stripe = std::clamp(std::bit_floor(extent.offset), kSmallest, kLargest);
    const uint64_t within = extent.offset % stripe;
    return {(extent.offset - within) * slots + slot * stripe + within,
            std::min(extent.size, stripe - within)};
  }

  // Calls visit(offset in the file, that part of `bytes`) for the bytes at `offset` in the log.
  template <typename Span, typename Visit>
  void for_each_piece(uint64_t offset, Span bytes, Visit visit) const {
    while (!bytes.empty()) {
      const Extent piece = first_piece({offset, bytes.size()});
      visit(piece.offset, bytes.first(piece.size));
      offset += piece.size;
      bytes = bytes.subspan(piece.size);
    }
  }

  // Where in the file a log of this size ends.
  uint64_t file_end(uint64_t log_size) const {
    return log_size == 0 ? 0 : first_piece({log_size - 1, 1}).end();
  }
};

}  // namespace riffle
