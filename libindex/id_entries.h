// Turns the IDs of a run's records into entries of the ID index.
#pragma once

#include <array>
#include <span>

#include "formats/block/record_block.h"
#include "libindex/id_hash.h"

namespace riffle {

// Calls emit(IdHash, block) once for each distinct ID of each block, in order, with blocks counted
// from 0. `ids` is what RecordRunBuilder::write gave.
template <typename Emit>
void for_each_id_entry(std::span<const uint64_t> ids, size_t block_rows, Emit emit) {
  // An open hash table of rows, counted from 1. A slot that names an earlier block's row is free.
  constexpr uint32_t kSlots = 4 * kMostPackedRows;
  std::array<uint32_t, kSlots> rows{};
  uint32_t block = 0;
  for (size_t first = 0; first < ids.size(); first += block_rows, ++block) {
    const size_t end = std::min(first + block_rows, ids.size());
    for (size_t row = first; row < end; ++row) {
      const IdHash hash(ids[row]);
      uint32_t slot = hash.fingerprint() % kSlots;
      while (rows[slot] > first && ids[rows[slot] - 1] != ids[row]) [[unlikely]] {
          slot = (slot + 1) % kSlots;
        }
      if (rows[slot] > first) [[unlikely]]
        continue;
      rows[slot] = static_cast<uint32_t>(row + 1);
      emit(hash, block);
    }
  }
}

}  // namespace riffle
