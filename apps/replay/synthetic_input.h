// Synthetic particles behind the same interface as the files that riffle-replay reads.
#pragma once

#include <memory>

#include "apps/replay/synthetic.h"
#include "formats/import/common/input.h"

namespace riffle::replay {

// Of the steps from 0 up to `steps`, it has those that are wanted.
std::unique_ptr<importing::Input> open_synthetic(const synthetic::Trace& trace, uint64_t steps,
                                                 const StepRange& wanted);

}  // namespace riffle::replay
