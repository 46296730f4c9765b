// Finds the steps that a user asks for. Failures are RIFFLE_NOT_FOUND, and list the nearest steps.
#pragma once

#include "formats/dataset/catalog.h"

namespace riffle {

// `steps` is a list, with commas, of what StepRange::parse reads and of "A:B:STRIDE". Each item
// must have a step, unless it is "all". The result ascends, and has no step twice.
std::vector<CatalogEntry> choose_steps(const Catalog& catalog, std::string_view steps);

const CatalogEntry& choose_step(const Catalog& catalog, int64_t step);

// The arrays steps, times and records.
Values describe_steps(std::span<const CatalogEntry> entries);

}  // namespace riffle
