// The IDs of some records, and the records that have some IDs.
#pragma once

#include "query/ids/id_set.h"
#include "query/scan/scan.h"

namespace riffle {

// Distinct IDs, as extract_ids gives them.
struct IdList {
  explicit IdList(std::vector<uint64_t> distinct) : ids(std::move(distinct)), set(ids) {}
  IdList(const IdList&) = delete;
  IdList& operator=(const IdList&) = delete;

  const std::vector<uint64_t> ids;
  const IdSet set;
};

// Keeps the last of each ID.
void drop_repeats(std::vector<uint64_t>& ids);

// What a scan for the IDs of a selection would read. Finding out reads only indexes and zone maps.
struct ScanCost {
  uint64_t rows = 0;  // matching or not
  uint64_t bytes = 0;
};
ScanCost cost_of_scan(StepReader& step, const Selection& selection);

// Calls `visit` with the IDs of each block's matches, one call at a time. Stops soon after it has
// returned false, and then does so too.
bool scan_ids(StepReader& step, const Selection& selection,
              FunctionRef<bool(const BlockMatches&, std::span<const uint64_t>)> visit);

// The records of a step that have one of the IDs. It asks the ID index for their blocks, if that
// costs less than it saves a scan of `among`. Without that, it does not.
std::shared_ptr<const RecordSet> records_with_ids(StepReader& step,
                                                  std::shared_ptr<const IdList> list,
                                                  const Selection* among);

}  // namespace riffle
