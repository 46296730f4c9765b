// One numeric column of the records that match: its values, and their extremes.
#pragma once

#include "query/scan/scan.h"

namespace riffle {

// Those that some columns are made of. A null pointer stands for none.
FieldList fields_of(std::initializer_list<const Column*> columns);

// Takes a column from tiles, with memory for each thread. Each kind of result is an aligned array,
// which is valid until the thread asks for that kind again. `step` and `column` outlive it.
class ColumnValues {
 public:
  ColumnValues(const StepReader& step, const Column& column)
      : column_(&column), step_(&step.entry()), per_thread_(step.dataset().memory().threads) {}

  // In the column's type.
  StridedValues values(const BlockMatches& block);
  std::span<Key> keys(const BlockMatches& block);

 private:
  struct Room {
    std::vector<uint64_t> values;
    std::vector<Key> keys;
  };

  const Column* column_;
  const CatalogEntry* step_;
  std::vector<Room> per_thread_;
};

// The least and greatest of the records' values that lie within `eligible`, if the indexes or the
// zones tell them.
std::optional<KeyRange> extremes_unread(StepReader& step, const Selection& selection,
                                        const Column& column, KeyRange eligible);

// Holds the keys of all of the records' values but NaN. It reads nothing.
KeyRange possible_keys(const StepReader& step, const Selection& selection, const Column& column);

// Gives an expression of integers an integer type, if its values in the query's steps must fit one.
// That may take the bounds of its fields, but no record.
Column with_exact_type(Execution& execution, const Column& column);

}  // namespace riffle
