// Where to cut a step that is being compacted.
#pragma once

#include "formats/import/common/share.h"
#include "libpartition/cut.h"
#include "query/step/step_reader.h"

namespace riffle::compact {

// The cut before this rank, from the step's index. Together the ranks' cuts divide it evenly.
Cut cut_before(StepReader& step, importing::Share share);

}  // namespace riffle::compact
