// Checks what is stored about many records at once: the bounds of runs and logs, and sums of
// weights.
#pragma once

#include "query/maintenance/step_audit.h"

namespace riffle {

// The sums that one run has of its blocks' weights.
class SumAudit {
 public:
  // Notes a problem if the run should have sums and they cannot be read.
  SumAudit(StepAudit& audit, const LogReader& reader, const Run& run);

  void check(size_t block, StridedValues weights) const;

 private:
  const Manifest& manifest_;
  const LogReader& reader_;
  const Run& run_;
  std::optional<BlockSums> sums_;
};

// A run's bounds against one of its zone maps.
void check_run_bound(const KeyedSchema& schema, const LogReader& reader, const Run& run,
                     size_t field, const ZoneMap& map);

// The logs' bounds against their runs'. Returns the size of their file.
uint64_t audit_log_bounds(StepAudit& audit);

}  // namespace riffle
