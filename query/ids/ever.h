// Conditions on other steps: ever(STEPS, TEST).
#pragma once

#include "query/step/step_reader.h"

namespace riffle {

// For the condition of an execution, which outlives it. If only the records with some distinct IDs
// will be asked about, give those. Nothing is read until it is asked, by one thread at a time.
std::unique_ptr<EverSettler> ever_settler(Execution& execution,
                                          std::optional<std::span<const uint64_t>> ids = {});

}  // namespace riffle
