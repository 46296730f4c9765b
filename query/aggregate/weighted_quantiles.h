// The keys of a column at which a step's running weight reaches fractions of its total.
#pragma once

#include "query/scan/selection.h"

namespace riffle {

// For each fraction, the smallest key up to which the selection has that much of its weight; or
// nothing where that much is 0. The result is empty if the selection weighs nothing. Fails if a
// weight is negative, infinite or NaN.
std::vector<std::optional<Key>> weighted_quantiles(StepReader& step, const Selection& selection,
                                                   const Column& column, const Column& weight,
                                                   std::span<const double> fractions);

}  // namespace riffle
