// The functions of read.h for trajectories, quantiles, histograms and moments.
#include "query/aggregate/grid.h"
#include "query/aggregate/histogram.h"
#include "query/aggregate/moments.h"
#include "query/aggregate/quantiles.h"
#include "query/api/handles.h"
#include "query/expression/parser.h"
#include "query/track/track.h"

using namespace riffle;

riffle_status riffle_query_track(riffle_query* query, riffle_type id_type, const void* ids,
                                 size_t count, riffle_cursor** cursor) {
  return computing([&] {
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
  return computing([&] {
    riffle_cursor*& result = cleared(cursor, "cursor");
    if (count > 0) required(fractions, "fractions");
    auto rows = quantile_cursor(required(query, "query")->execute(), {fractions, count},
                                options_or_defaults(options));
    result = new riffle_cursor(*query, std::move(rows));
  });
}

riffle_status riffle_query_histogram(riffle_query* query, const riffle_options* options,
                                     riffle_values** histogram) {
  return computing([&] {
    riffle_values*& result = cleared(histogram, "histogram");
    Execution& execution = required(query, "query")->execute();
    result = new riffle_values{Histogram(execution, options_or_defaults(options)).values()};
  });
}

riffle_status riffle_query_histogram_rows(riffle_query* query, const riffle_options* options,
                                          riffle_cursor** edges, riffle_cursor** counts) {
  return computing([&] {
    give(edges, nullptr);
    riffle_cursor*& result = cleared(counts, "counts");
    const Histogram histogram(required(query, "query")->execute(), options_or_defaults(options));
    auto rows = std::make_unique<riffle_cursor>(*query, histogram.count_cursor());
    if (edges != nullptr) *edges = new riffle_cursor(*query, histogram.edge_cursor());
    result = rows.release();
  });
}

riffle_status riffle_query_grid(riffle_query* query, const riffle_options* const* axes,
                                size_t count, const riffle_options* options, riffle_cursor** edges,
                                riffle_cursor** counts) {
  return computing([&] {
    riffle_cursor*& result = cleared(counts, "counts");
    Grid::check_axis_count(count);
    if (edges != nullptr) std::fill_n(edges, count, nullptr);
    std::vector<Options> chosen;
    for (size_t i = 0; i < count; ++i)
      chosen.push_back(options_or_defaults(required(axes, "axes")[i]));
    const Grid grid(required(query, "query")->execute(), chosen, options_or_defaults(options));
    auto rows = std::make_unique<riffle_cursor>(*query, grid.count_cursor());
    std::vector<std::unique_ptr<riffle_cursor>> made(edges != nullptr ? count : 0);
    for (size_t i = 0; i < made.size(); ++i) {
      made[i] = std::make_unique<riffle_cursor>(*query, grid.edge_cursor(i));
    }
    for (size_t i = 0; i < made.size(); ++i) edges[i] = made[i].release();
    result = rows.release();
  });
}

riffle_status riffle_query_moments(riffle_query* query, const char* const* names, size_t count,
                                   const riffle_options* options, riffle_cursor** cursor) {
  return computing([&] {
    riffle_cursor*& result = cleared(cursor, "cursor");
    std::vector<Column> columns = columns_named(names, count, [&](const char* name) {
      return parse_numeric_column(required(query, "query")->query.names, name);
    });
    auto rows = moment_cursor(required(query, "query")->execute(), std::move(columns),
                              options_or_defaults(options));
    result = new riffle_cursor(*query, std::move(rows));
  });
}
