// The records of one step that a query matches: its range, its condition and its shard.
//
// A step's records have one order, by key, then by run, then by row. A shard is a stretch of that
// order, so it can end in the midst of equal keys.
#pragma once

#include "query/expression/row_filter.h"
#include "query/scan/key_counts.h"

namespace riffle {

// A place among the records that have one key: just before this row of this run.
struct TieCut {
  Key key = 0;
  Target run;
  uint64_t row = 0;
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
  RunShare share_of(Target run) const;
  // Whether it is exactly the records with a key in `keys`, so that indexes can answer for it,
  // unless damage is skipped.
  bool is_key_range() const { return !from && !until && !filter; }
  // The same for any numeric field: the range of it that these records are exactly, if there is
  // one.
  std::optional<FieldRange> as_range_of(const StepReader& step, size_t field) const;
};

}  // namespace riffle
