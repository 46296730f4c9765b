// The records of one step that a query matches: its range, its condition and its shard.
//
// A step's records have one order, by key, then by run, then by row. A shard is a stretch of that
// order, so it can end in the midst of equal keys. A stored shard is a stretch of the order by run
// and row alone.
#pragma once

#include "query/expression/row_filter.h"
#include "query/scan/key_counts.h"

namespace riffle {

// Just before this row of this run.
struct RowPlace {
  Target run;
  uint64_t row = 0;
};

// A place among the records that have one key.
struct TieCut : RowPlace {
  Key key = 0;
};

// The records that are stored from one place on, and before another.
struct StoredSpan {
  RowPlace begin;
  RowPlace end;

  bool touches(uint32_t log) const {
    return begin.run < Target{log, Part::kWhole} && log <= end.run.log;
  }
  bool touches(Target run) const { return begin.run <= run && run <= end.run; }
};

// A run's share of a selection: those of these rows that have these keys.
struct RunShare {
  KeyRange keys;
  RowSpan rows;
};

// Any caller may narrow `keys`.
struct Selection {
  KeyRange keys;
  std::optional<TieCut> from;
  std::optional<TieCut> until;
  std::optional<StoredSpan> stored;
  std::optional<RowFilter> filter;
  // If it is set, the filter passes no record outside these ascending blocks.
  std::shared_ptr<const std::vector<Target>> blocks;

  // What the step's query asks for, with and without regard to its shard.
  static Selection of(StepReader& step);
  static Selection unsharded(StepReader& step);
  // The records with these keys that pass a condition, which may be null.
  static Selection matching(const StepReader& step, KeyRange keys,
                            std::shared_ptr<const Predicate> condition);

  Selection within(KeyRange range) const;
  // Those of its records that also pass a test.
  Selection passing(const StepReader& step, Predicate test) const;
  // Those whose value of a numeric column has its key in the range. Only the key can be NaN.
  Selection within(const StepReader& step, const Column& column, KeyRange range) const;
  // For a run that `stored` touches.
  RunShare share_of(Target run) const;
  // Whether a shard has cut it other than by keys.
  bool is_cut() const { return from || until || stored; }
  // Whether it is exactly the records with a key in `keys`, so that indexes can answer for it,
  // unless damage is skipped.
  bool is_key_range() const { return !is_cut() && !filter; }
  // The same for any numeric field: the range of it that these records are exactly, if there is
  // one.
  std::optional<FieldRange> as_range_of(const StepReader& step, size_t field) const;
};

}  // namespace riffle
