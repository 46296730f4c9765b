// From the lists that `riffle hist` takes to what each axis should be.
#pragma once

#include <vector>

#include "apps/riffle/commands.h"
#include "apps/riffle/histogram_rows.h"

namespace riffle::cli {

// Throws a UsageError if a list does not have an item for each field.
std::vector<AxisChoice> choose_axes(const HistArguments& arguments, const Question& question);

}  // namespace riffle::cli
