// The functions of read.h for trajectories, quantiles and histograms.
#include "query/aggregate/histogram.h"
#include "query/aggregate/quantiles.h"
#include "query/api/handles.h"
#include "query/track/track.h"

using namespace riffle;

riffle_status riffle_query_track(riffle_query* query, riffle_type id_type, const void* ids,
                                 size_t count, riffle_cursor** cursor) {
  return guarded([&] {
    riffle_cursor*& result = cleared(cursor, "cursor");
    if (count > 0) required(ids, "ids");
    Execution& execution = required(query, "query")->execute();
    auto rows = record_cursor(execution, track_rows(execution, id_type, ids, count));
    result = new riffle_cursor(*query, std::move(rows));
  });
}

riffle_status riffle_query_quantiles(riffle_query* query, const double* fractions, size_t count,
                                     riffle_cursor** cursor) {
  return riffle_query_quantiles_with(query, fractions, count, nullptr, cursor);
}

riffle_status riffle_query_quantiles_with(riffle_query* query, const double* fractions,
                                          size_t count, const riffle_options* options,
                                          riffle_cursor** cursor) {
  return guarded([&] {
    riffle_cursor*& result = cleared(cursor, "cursor");
    if (count > 0) required(fractions, "fractions");
    auto rows = quantile_cursor(required(query, "query")->execute(), {fractions, count},
                                options_or_defaults(options));
    result = new riffle_cursor(*query, std::move(rows));
  });
}

riffle_status riffle_query_histogram(riffle_query* query, const riffle_options* options,
                                     riffle_values** histogram) {
  return guarded([&] {
    riffle_values*& result = cleared(histogram, "histogram");
    Execution& execution = required(query, "query")->execute();
    result = new riffle_values{Histogram(execution, options_or_defaults(options)).values()};
  });
}

riffle_status riffle_query_histogram_rows(riffle_query* query, const riffle_options* options,
                                          riffle_cursor** edges, riffle_cursor** counts) {
  return guarded([&] {
    give(edges, nullptr);
    riffle_cursor*& result = cleared(counts, "counts");
    const Histogram histogram(required(query, "query")->execute(), options_or_defaults(options));
    auto rows = std::make_unique<riffle_cursor>(*query, histogram.count_cursor());
    if (edges != nullptr) *edges = new riffle_cursor(*query, histogram.edge_cursor());
    result = rows.release();
  });
}
