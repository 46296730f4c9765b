// What one rank needs of a step that is being compacted: a cut, and its share of the records.
#pragma once

#include "formats/import/common/share.h"
#include "libpartition/cut.h"
#include "query/rows/row_stream.h"

namespace riffle::compact {

// The cut before this rank, from the step's index. Together the ranks' cuts divide it evenly.
Cut cut_before(StepReader& step, importing::Share share);

// All fields of this rank's share of the step's runs, as they are stored. Only logs that have some
// of the share are opened. `memory` is at least 1 MiB, and `step` outlives the stream.
std::unique_ptr<RowStream> rows_of_share(StepReader& step, importing::Share share, size_t memory);

}  // namespace riffle::compact
