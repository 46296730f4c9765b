// Checks the bytes of a step's files that belong to no log: there are none past the end, and the
// holes of a shared file are zeros.
#pragma once

#include "query/maintenance/step_audit.h"

namespace riffle {

// Returns the size of the files.
uint64_t audit_files(StepAudit& audit);

}  // namespace riffle
