// Counts the records that match.
#pragma once

#include "query/scan/selection.h"

namespace riffle {

// From the indexes if it can, and otherwise by a scan.
uint64_t count_records(StepReader& step, const Selection& selection);

// Over all steps of the query, and at most its limit.
uint64_t count_query(Execution& execution);

}  // namespace riffle
