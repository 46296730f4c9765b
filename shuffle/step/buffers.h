// How a writer's memory budget is divided. All large buffers are taken once, when it opens.
#pragma once

#include <utility>

#include "libindex/arena.h"
#include "shuffle/step/writer_options.h"

namespace riffle {

struct WriterMemory {
  // Fails if the budget is too small for this many ranks.
  WriterMemory(const WriterOptions& options, size_t ranks, size_t hops);

  size_t knots;
  size_t exchange_bytes;
  size_t log_bytes;
  size_t scratch_bytes;
  size_t held_bytes;
  // Of the weight that a pointer or an index entry carries: in a batch or the outbox, and in the
  // inbox.
  size_t weight_size = 0;
  size_t inbox_weight_size = 0;
  // In records. A lane that is not used has none.
  size_t batch;
  size_t pointer_outbox;
  size_t pointer_inbox;
  size_t inline_outbox;
  size_t inline_inbox;
  size_t id_outbox;
  size_t id_inbox;
  size_t index_outbox;  // of each further index
  size_t index_inbox;
  size_t longest_run;
  // The room that an index's outbox keeps for the blocks that an owner writes during a round.
  size_t reserve;
  size_t arena_bytes;
};

// Those of a PointerLane.
struct PointerBuffers {
  std::span<Key> outbox;
  MutableBytes extras;
  MutableBytes inbox;
  MutableBytes inbox_weights;
  MutableBytes values = {};  // of a further index: those of one run
};

struct Buffers {
  Buffers(const WriterMemory& plan, const WriterOptions& options);

  // Call it only while the inbox is empty. Touches all its pages once, so that skew in a later step
  // cannot grow the rank's memory when the node may have none to spare.
  void touch_inline_inbox() const {
    if (std::exchange(inbox_is_touched, true)) return;
    for (const MutableBytes buffer : {inline_inbox, inline_pairs, scratch, held}) {
      for (size_t at = 0; at < buffer.size(); at += Arena::kAlignment) buffer[at] = 0;
    }
  }

  Arena arena;
  MutableBytes log;
  MutableBytes exchange;
  // For whoever is sorting; nothing in it outlasts the writing of one run.
  MutableBytes scratch;
  MutableBytes held;  // see RecordRunBuilder

  // A batch: records as they are appended, and then their order and keys.
  MutableBytes batch;
  MutableBytes pairs;
  std::span<uint32_t> order;
  std::span<Key> keys;  // in place of the pairs

  // Empty unless pointers, or further indexes, carry weights.
  MutableBytes batch_weights;
  MutableBytes run_weights;

  PointerBuffers pointers;
  std::vector<PointerBuffers> indexes;

  std::span<Key> inline_outbox_keys;
  MutableBytes inline_outbox;
  MutableBytes inline_inbox;
  MutableBytes inline_pairs;

  std::span<Key> id_outbox;
  MutableBytes id_inbox;
  size_t reserve;
  mutable bool inbox_is_touched = false;
};

}  // namespace riffle
