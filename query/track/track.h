// The records that have some IDs, by ID and then step.
#pragma once

#include "query/rows/row_stream.h"

namespace riffle {

// The rows of riffle_query_track, before the limit. `ids` holds `count` values of `id_type`.
// A shard is a part of the distinct IDs, so it has whole trajectories. `execution` outlives them.
std::unique_ptr<RowStream> track_rows(Execution& execution, riffle_type id_type, const void* ids,
                                      size_t count);

}  // namespace riffle
