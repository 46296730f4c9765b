// Tests some rows against one comparison.
#pragma once

#include "query/expression/predicate.h"

namespace riffle {

// Sets a byte for each of at most TileRows::kMost rows: 1 if it passes, or 0. The leaf is in_range,
// compare or equals; its negation is left to the caller.
void test_leaf(const Predicate& leaf, TileInputs inputs, size_t first, size_t count, uint8_t* mask);

}  // namespace riffle
