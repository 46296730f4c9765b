// Finds the records that have one of more IDs than fit in memory, through temporary files.
//
// The IDs are divided into parts by a hash, and so are those of a step's records, each with its
// place. Each part is then matched in memory, and the places that match become a bit for each
// record.
#pragma once

#include "query/ids/spilled_lists.h"
#include "query/scan/selection.h"

namespace riffle {

class IdJoin {
 public:
  // For up to about `ids` IDs. More only make it slower.
  IdJoin(const Dataset& dataset, uint64_t ids, size_t memory);

  void add(std::span<const uint64_t> ids);
  // Call it once, after the last add(). Dropping repeats pays if IDs came from several steps,
  // and will be joined to several.
  void finish(bool is_worth_thinning);

  // Exact for the records of `among`, and arbitrary for others.
  std::shared_ptr<const RecordSet> records_in(StepReader& step, const Selection& among) const;

 private:
  size_t part_of(uint64_t id) const;
  // Gives a part's IDs in portions that fit in one thread's memory.
  void for_each_portion(size_t part, FunctionRef<void(std::vector<uint64_t>&)> visit) const;

  const Dataset& dataset_;
  size_t buffer_memory_;
  size_t portion_;
  std::unique_ptr<SpilledLists> ids_;
};

}  // namespace riffle
