// What the simulated cluster can run. Each trial is collective, and rank 0 prints a line of JSON.
#pragma once

#include "bench/scale/settings.h"
#include "shuffle/network/communicator.h"

namespace riffle::scale {

// One step through the writer, from opening to closing.
void write_trial(const Settings& settings, const Communicator& world);

// One renegotiation by the writer's own reductions, on full outboxes of a budget that is too large
// to give every simulated rank.
void table_trial(const Settings& settings, const Communicator& world);

}  // namespace riffle::scale
