// Follows pointers to their source runs, and the entries of a further index to their blocks.
#pragma once

#include "query/scan/key_counts.h"
#include "query/step/target_set.h"

namespace riffle {

// For the key it may add a few runs that are cheaper to read than to rule out. Returns false,
// having added only some, if it skipped damage.
bool add_targets(StepReader& step, FieldRange range, TargetSet& targets);

}  // namespace riffle
