// One rank's part of one step: where each sorted batch goes, and what arrives from others. It knows
// nothing of MPI; Rounds moves what it has queued.
//
// No function throws. The first failure is kept, and later work is then skipped.
#pragma once

#include <optional>

#include "shuffle/network/failure.h"
#include "shuffle/step/sorted_lane.h"

namespace riffle {

// What the ranks add up for the manifest.
struct StepTotals {
  uint64_t records = 0;
  uint64_t shuffled_bytes = 0;
  uint64_t id_shuffled_bytes = 0;
  uint64_t id_stored_bytes = 0;
  uint64_t index_shuffled_bytes = 0;
  uint64_t index_stored_bytes = 0;
  uint64_t staged_bytes = 0;
  uint32_t worst_stage_use = 0;
  KeyRange keys = KeyRange::none();  // without NaN

  void merge(const StepTotals& other);
};

class StepWriter final : public Endpoint {
 public:
  // The constructor may throw. All references outlive the writer, as does `owner_sorter`, which
  // only placement `sorted` has.
  StepWriter(const WriterOptions& options, const Buffers& buffers, const Workers& workers,
             const DatasetDirectory& directory, FileSystem& log_files, const StepId& id,
             LogPlace place, uint32_t rank, uint32_t ranks, OwnerSorter* owner_sorter);

  const StepId& id() const { return id_; }
  Failure& failure() { return failure_; }
  const StepTotals& totals() const { return totals_; }

  // The step will not commit, because of this rank or another.
  bool will_fail() const { return cancelled_ || failure_; }
  void cancel() { cancelled_ = true; }

  // ---- A batch is sorted, and then placed in one of two ways. Its rows stay until then. ----

  // Optional: shows the first `count` rows of the coming batch while they are in the cache.
  void preview_batch(const uint8_t* rows, size_t count);
  void forget_preview() { sorter_.clear(); }
  void sort_batch(const uint8_t* rows, size_t count);
  bool has_batch() const { return count_ > 0; }
  // Whether the outboxes can take the batch. If not, they can after a round or two.
  bool can_place() const;
  // Only between rounds. Returns true if all the rows travel and are still needed: until the next
  // round is over, or release_rows is called.
  bool place();
  void release_rows();
  // At any time: the whole batch goes to this rank's log, and its pointers are spilled.
  void place_locally();

  // With hot=top:N%: the keys of a batch that waits for the ranks to agree where hot begins.
  std::span<const Key> keys_for_threshold() const;
  double hot_share() const { return options_.hot_share.value_or(0); }
  void set_threshold(const Cut& threshold);

  // Between rounds, once all batches are placed: queues what was spilled. Returns whether more
  // remains.
  bool queue_spilled();

  // ---- For Rounds. A lane that the options do not call for is null. ----

  Lane* lane(size_t number) const { return lanes_[number]; }
  RangeLane* range_lane(size_t number) const {
    return number == kIdLane ? nullptr : static_cast<RangeLane*>(lanes_[number]);
  }
  // On joining a round: fixes what it will send.
  void begin_round();
  // `records` travelled inline in it, over all ranks.
  void end_exchange(uint64_t records);
  void select(uint32_t owner) override;
  bool has_parcel() override;
  Bytes pack(ParcelHeader& header, MutableBytes room) override;
  void deliver(const ParcelHeader& header, Bytes payload) override;

  // ---- After the last round of records ----

  // Writes the records that this rank owns. Returns whether that may have queued index entries on
  // any rank. Under placement `sorted` it only lets write_sorted begin, and returns true.
  bool flush_records();
  // Between rounds: writes sorted runs for as long as the outboxes can take their index entries.
  // Returns whether more remain.
  bool write_sorted();
  // Writes the rest of the log.
  LogEntry finish();
  const RecordRunBuilder& records_written() const { return sink_.builder(); }
  // Of options.storage.indexes[number].
  const RunTotals& index_written(size_t number) const {
    return indexes_[number].builder().totals();
  }
  // Adds how the keys were divided. May throw.
  void describe(Values& facts) const;

 private:
  // The positions in the batch of the records that travel.
  std::pair<size_t, size_t> hot_part() const;
  bool indexes_have_room(size_t records) const;

  const WriterOptions& options_;
  StepId id_;
  LogWriter log_;
  Spill spill_;
  StepContext context_;
  std::optional<IdLane> ids_;
  std::deque<IndexLane> indexes_;
  RecordSink sink_;
  std::optional<PointerLane> pointers_;
  std::optional<InlineLane> inline_;
  std::optional<SortedLane> sorted_;
  InlineLane* records_ = nullptr;  // either of those two
  bool has_sorted_runs_ = false;   // that are ready to be written
  std::array<Lane*, kMostLanes> lanes_{};
  size_t packing_ = 0;  // the lane whose slices are being packed

  RowSorter sorter_;
  const uint8_t* rows_ = nullptr;
  size_t count_ = 0;
  std::optional<Cut> threshold_;  // for this batch
  std::optional<Key> highest_threshold_;

  StepTotals totals_;
  Failure failure_;
  bool cancelled_ = false;
};

}  // namespace riffle
