// A share of the records, picked by a hash.
#pragma once

#include <memory>

#include "query/expression/record_set.h"

namespace riffle {

// The hash is of the ID, so every step has the same particles. Without an id it is of the record's
// place. A smaller share with the same seed is part of a larger one. Null if `share` is 1.
std::shared_ptr<const RecordSet> sample_of(const KeyedSchema& schema, double share, uint64_t seed);

}  // namespace riffle
