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

// Calls `visit` with the IDs of each block's matches, one call at a time. Stops soon after it has
// returned false, and then does so too.
bool scan_ids(StepReader& step, const Selection& selection,
              FunctionRef<bool(const BlockMatches&, std::span<const uint64_t>)> visit);

// The records of a step that have one of the IDs. It asks the ID index for their blocks, if that
// costs less than a scan of `among`. Without that, it does not.
std::shared_ptr<const RecordSet> records_with_ids(StepReader& step,
                                                  const std::shared_ptr<const IdList>& list,
                                                  const Selection* among);

// Those records of `among` that have one of the IDs, found in the cheaper of the two ways.
Selection selection_with_ids(StepReader& step, const Selection& among,
                             const std::shared_ptr<const IdList>& list);
// The same by a scan, for more IDs than a list can hold. A few other records pass too.
Selection selection_with_ids(StepReader& step, const Selection& among,
                             std::shared_ptr<const IdFilter> filter);

}  // namespace riffle
