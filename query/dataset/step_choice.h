// Finds the steps that a user asks for. Failures are RIFFLE_NOT_FOUND, and list the nearest steps.
#pragma once

#include <span>

#include "formats/dataset/catalog.h"

namespace riffle {

// `steps` is as for StepRange::parse. Only "all" may give no step.
std::span<const CatalogEntry> choose_steps(const Catalog& catalog, std::string_view steps);

const CatalogEntry& choose_step(const Catalog& catalog, int64_t step);

}  // namespace riffle
