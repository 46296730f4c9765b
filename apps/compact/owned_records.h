// Sorts the records that the shuffle brings to one rank.
#pragma once

#include "query/maintenance/progress.h"
#include "query/rows/sorted_rows.h"
#include "shuffle/step/owner_sorter.h"

namespace riffle::compact {

class OwnedRecords final : public OwnerSorter {
 public:
  // `progress` advances by each record that is taken. The references outlive it.
  OwnedRecords(StepReader& source, std::vector<Cut> table, size_t memory, Progress& progress);

  std::span<const Cut> table() const override { return table_; }
  void add(Bytes records) override;
  size_t take(MutableBytes room) override;
  void check_total(uint64_t records) const override;

 private:
  StepReader& source_;
  const KeyedSchema& schema_;
  std::vector<Cut> table_;
  Progress& progress_;
  SortedRows sorted_;
  std::vector<StridedValues> fields_;  // of the records being added
  RowBatch untaken_;                   // of the latest sorted batch
};

}  // namespace riffle::compact
