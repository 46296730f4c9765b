#include "shuffle/step/buffers.h"

#include <algorithm>

#include "formats/stage/journal.h"
#include "libindex/row_sort.h"
#include "libpartition/balancer.h"
#include "shuffle/network/exchange.h"
#include "shuffle/step/id_lane.h"
#include "shuffle/step/index_lane.h"

namespace riffle {
namespace {

// Stack, small objects, and the pages of Riffle's own code.
constexpr size_t kFixedReserve = 616 * kKiB;
// On the root, which gathers the logs' entries and holds the manifest's bytes twice.
constexpr size_t kManifestPerRank = sizeof(LogEntry) + 256;
constexpr size_t kMemoryPerRank = kManifestPerRank + Nodes::kMemoryPerRank +
                                  HopSender::kMemoryPerPeer + 3 * sizeof(Cut) +
                                  2 * Balancer::kMemoryPerOwner + 2 * sizeof(uint64_t);
// A lane with its encoders, and the pages that its buffers leave unused.
constexpr size_t kMemoryPerIndex = 96 * kKiB;
// Its table and balancer, and its totals in the manifest: decoded, and their bytes three times.
constexpr size_t kIndexMemoryPerRank =
    sizeof(Cut) + Balancer::kMemoryPerOwner + 4 * sizeof(RunTotals);
constexpr size_t kLeastForRecords = 1280 * kKiB;
// Every count stays well below 2^32.
constexpr size_t kMostEntries = size_t{1} << 28;

}  // namespace

WriterMemory::WriterMemory(const WriterOptions& options, size_t ranks, size_t hops) {
  const size_t memory = options.memory;
  const size_t record = options.schema.record_size();
  const size_t pair = pair_size(options.schema.key_field().size());

  const size_t indexes = options.storage.indexes.size();
  constexpr size_t kKnotMemory = Summary::kMemoryPerKnot + sizeof(Knot);
  knots = std::min(std::max<size_t>(8 * ranks, 2048), memory / 16 / kKnotMemory);
  const size_t messages = Exchange::buffers(hops);
  exchange_bytes = messages * std::clamp(memory / 24 / messages / 64 * 64,
                                         Exchange::least_message_size(record), 512 * kKiB);
  const size_t fixed =
      kFixedReserve +
      RecordRunBuilder::fixed_memory(options.schema, options.storage, options.threads) +
      memory / 32 + ranks * kMemoryPerRank + knots * kKnotMemory + exchange_bytes +
      indexes * (kMemoryPerIndex + ranks * kIndexMemoryPerRank) +
      (options.stage.empty() ? 0 : JournalWriter::kLargestPiece) +
      (options.steps_per_commit > 1 ? memory / 32 : 0);
  if (memory < fixed + kLeastForRecords) {
    // A seventh of any memory added goes to the parts that grow with it.
    fail(
        RIFFLE_INVALID_ARGUMENT, "option memory is too small for ", ranks, " ranks",
        indexes > 0 ? " with these indexes" : "", "; it must be at least ",
        divide_up((fixed + kLeastForRecords) * (options.steps_per_commit > 1 ? 15 : 14) / 12, kMiB),
        "MiB");
  }
  // The log's ring keeps the disk busy while a batch is sorted or a round is held.
  // Neither a stage nor a bundle queues its writes.
  const bool has_ring = options.stage.empty() && options.steps_per_commit == 1;
  log_bytes =
      std::clamp(has_ring ? (memory - fixed) * 3 / 10 : 0, LogWriter::kLeastMemory, 65 * kMiB);

  // Each buffer holds a multiple of the batch. Keys are small, so a round spans several batches.
  const size_t spread = std::clamp<size_t>(record / 8, 4, 256);
  // Further indexes make the rounds shorter rather than the runs, whose number every fetch pays
  // for.
  const size_t round = std::max<size_t>(spread / (1 + indexes), 2);
  const bool has_id = options.schema.id.has_value();
  pointer_outbox = options.sends_pointers() ? round : 0;
  pointer_inbox = options.sends_pointers() ? spread / 2 : 0;
  inline_outbox = options.sends_records() ? 1 : 0;
  inline_inbox = options.placement == Placement::records_inline ? 4 : inline_outbox;
  reserve = inline_inbox + inline_outbox;
  index_outbox = std::max(pointer_outbox, reserve) + reserve;
  index_inbox = spread / 2;
  if (options.placement == Placement::sorted) {
    // The inbox holds one run, whose index entries are sent before the next is written. What that
    // saves makes the runs of the indexes longer, since a look-up probes each of them.
    inline_inbox = index_outbox = 2;
    index_inbox = std::max(index_inbox, 2 * spread / (1 + indexes));
  }
  id_outbox = has_id ? index_outbox : 0;
  id_inbox = has_id ? index_inbox : 0;
  longest_run = std::max<size_t>(1, inline_inbox);
  scratch_bytes = std::max({longest_run * std::max(pair, has_id ? IdLane::kScratchPerRecord : 0),
                            pointer_inbox * pair, id_inbox * sizeof(NarrowPair)});
  const Layout layout = options.storage.layout;
  held_bytes = RecordRunBuilder::held_per_record(options.schema, layout) *
               (options.layout_of(RunKind::owned) == layout ? longest_run : 1);
  if (const Field* weight = options.weight()) {
    weight_size = weight->size();
    inbox_weight_size = PointerRunBuilder::memory_per_weight(*weight);
  }

  size_t for_indexes = indexes > 0 ? longest_run * weight_size : 0;
  for (const size_t field : options.storage.indexes) {
    const size_t size = options.schema.fields()[field].size();
    for_indexes += longest_run * size + index_inbox * (pair_size(size) + inbox_weight_size) +
                   index_outbox * (sizeof(Key) + sizeof(uint32_t) + weight_size);
    scratch_bytes = std::max({scratch_bytes, index_inbox * pair_size(size),
                              longest_run * IndexLane::scratch_per_record(size, weight_size)});
  }
  const size_t for_pointers = (options.sends_pointers() ? weight_size : 0) +
                              pointer_outbox * (sizeof(Key) + weight_size) +
                              pointer_inbox * (pair + inbox_weight_size);
  const size_t in_arena = record + sizeof(uint32_t) + pair + scratch_bytes + held_bytes +
                          for_pointers + for_indexes + id_outbox * sizeof(Key) +
                          id_inbox * sizeof(NarrowPair) + inline_outbox * (record + sizeof(Key)) +
                          inline_inbox * (record + pair);
  const size_t on_heap =
      (pointer_inbox + id_inbox + indexes * index_inbox) * PointerRunBuilder::kHeapPerEntry +
      longest_run * divide_up(record, 32);
  const size_t headers = RecordRunBuilder::headers_size(options.schema);
  const size_t padding = 20 * Arena::kAlignment + headers;
  batch = std::min((memory - fixed - log_bytes - padding) / (in_arena + on_heap),
                   kMostEntries / (spread + 8));
  for (size_t* multiple :
       {&scratch_bytes, &held_bytes, &pointer_outbox, &pointer_inbox, &inline_outbox, &inline_inbox,
        &reserve, &id_outbox, &id_inbox, &index_outbox, &index_inbox, &longest_run}) {
    *multiple *= batch;
  }
  held_bytes += headers;
  arena_bytes =
      batch * in_arena + log_bytes + exchange_bytes + padding + 6 * indexes * Arena::kAlignment;
}

Buffers::Buffers(const WriterMemory& plan, const WriterOptions& options)
    : arena(plan.arena_bytes),
      log(arena.take(plan.log_bytes)),
      exchange(arena.take(plan.exchange_bytes)),
      scratch(arena.take(plan.scratch_bytes)),
      held(arena.take(plan.held_bytes)),
      batch(arena.take(plan.batch * options.schema.record_size())),
      pairs(arena.take(plan.batch * RowSorter::memory_per_row(options.schema))),
      order(arena.take_array<uint32_t>(plan.batch)),
      keys(array_of<Key>(pairs)),
      batch_weights(arena.take(options.sends_pointers() ? plan.batch * plan.weight_size : 0)),
      run_weights(
          arena.take(options.storage.indexes.empty() ? 0 : plan.longest_run * plan.weight_size)),
      pointers{arena.take_array<Key>(plan.pointer_outbox),
               arena.take(plan.pointer_outbox * plan.weight_size),
               arena.take(plan.pointer_inbox * pair_size(options.schema.key_field().size())),
               arena.take(plan.pointer_inbox * plan.inbox_weight_size)},
      inline_outbox_keys(arena.take_array<Key>(plan.inline_outbox)),
      inline_outbox(arena.take(plan.inline_outbox * options.schema.record_size())),
      inline_inbox(arena.take(plan.inline_inbox * options.schema.record_size())),
      inline_pairs(arena.take(plan.inline_inbox * RowSorter::memory_per_row(options.schema))),
      id_outbox(arena.take_array<Key>(plan.id_outbox)),
      id_inbox(arena.take(plan.id_inbox * sizeof(NarrowPair))),
      reserve(plan.reserve) {
  for (const size_t field : options.storage.indexes) {
    const size_t size = options.schema.fields()[field].size();
    indexes.push_back({arena.take_array<Key>(plan.index_outbox),
                       arena.take(plan.index_outbox * (sizeof(uint32_t) + plan.weight_size)),
                       arena.take(plan.index_inbox * pair_size(size)),
                       arena.take(plan.index_inbox * plan.inbox_weight_size),
                       arena.take(plan.longest_run * size)});
  }
}

}  // namespace riffle
