// The analyses, through Riffle's C API.
#pragma once

#include "apps/handles/handles.h"
#include "bench/read/analysis.h"

namespace riffle::bench {

// `query` has its step chosen, and nothing else.
Totals analyse_with_riffle(api::Query& query, const Analysis& analysis);

}  // namespace riffle::bench
