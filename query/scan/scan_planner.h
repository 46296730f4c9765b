// Decides which blocks a selection needs, by their keys and zones, and groups them into reads.
#pragma once

#include "query/scan/matching_runs.h"

namespace riffle {

// Consecutive blocks of one run, fetched with one read for each column group.
struct Piece {
  RunRef run;
  std::shared_ptr<const BlockIndex> index;
  BlockSpan blocks;
  RunShare share;
  size_t first_slot = 0;  // the blocks of earlier pieces in the plan
  size_t position = 0;    // and their rows
};

struct ReadPlan {
  std::vector<Piece> pieces;
  size_t blocks = 0;
  uint64_t rows = 0;  // in those blocks, matching or not
  uint64_t bytes = 0;
  uint64_t blocks_skipped = 0;  // by their zones
};

// Divides the reading of a selection into plans of bounded size, in order.
class ScanPlanner {
 public:
  static constexpr size_t kMostPieces = 512;

  // `fields` are those wanted of the records that match. `index` is a further one to follow.
  ScanPlanner(StepReader& step, Selection selection, FieldList fields,
              std::optional<FieldRange> index = {});

  StepReader& step() const { return *step_; }
  // The column groups that are read of every planned block. Others wait until a record matches,
  // unless so many blocks have one that reading them apart would cost more.
  Groups eager_groups(const RunRef& run) const {
    const bool are_many = selection_.filter && selection_.filter->matches_many_blocks();
    return groups_of(*run.run, are_many ? fields_ : eager_fields_);
  }
  const Selection& selection() const { return selection_; }
  // The runs in hand, and whether they are the last. Before the first plan, they may be reordered.
  std::vector<RunRef>& runs() { return runs_; }
  bool has_last_runs() const { return source_.done(); }
  bool done() const { return left_.empty() && next_run_ == runs_.size() && source_.done(); }

  // Plans fewer than `rows` rows and one more block. The plan may be empty. Without a limit on
  // rows, the pieces are the same whatever the threads.
  ReadPlan next(uint64_t rows, size_t pieces = kMostPieces);
  // For the plans to come. It must test the same fields, and pass no further record.
  void narrow(const std::optional<RowFilter>& filter) { selection_.filter = filter; }

 private:
  void enter(const RunRef& run);
  size_t next_named(size_t block);
  bool may_match(size_t block) const;

  StepReader* step_;
  Selection selection_;
  FieldList fields_;  // all that may be read
  FieldList eager_fields_;
  std::optional<size_t> indexed_field_;
  MatchingRuns source_;
  std::vector<RunRef> runs_;
  size_t next_run_ = 0;
  size_t hinted_runs_ = 0;
  // The run being divided: what its pieces share, the blocks to come, and the filter's zone maps.
  Piece current_;
  BlockSpan left_;
  std::optional<std::span<const Target>> named_;  // by an index; the others are passed over
  std::vector<std::shared_ptr<const ZoneMap>> zone_maps_;
};

}  // namespace riffle
