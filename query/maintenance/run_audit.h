// Checks every run of a step, and that its pointers and its indexes lead to its records.
#pragma once

#include "query/maintenance/progress.h"
#include "query/maintenance/step_audit.h"

namespace riffle {

// Advances `progress` by the records checked. `id_memory` is for IdAudit.
void audit_runs(StepAudit& audit, size_t id_memory, Progress& progress);

}  // namespace riffle
