#include "bench/read/riffle_analysis.h"

namespace riffle::bench {
namespace {

api::Options axis_of(const Extent& extent, size_t bins) {
  api::Options options;
  options.set("field", extent.field).set("bins", concat(bins));
  options.set("range", concat(extent.low, ':', extent.high));
  return options;
}

Totals spectrum(api::Query& query, const Extent& keys) {
  api::Options options = axis_of(keys, kSpectrumBins);
  options.set("log", "true").set("weight", "w").set("outside", "false");
  return query.histogram(options).numbers<double>("counts");
}

Totals moments(api::Query& query) {
  api::Cursor row =
      query.moments(std::array<std::string, 1>{"ux"}, api::Options().set("weight", "w"));
  row.next();
  // The weight, the mean and the variance.
  return {*row.column<double>(2), *row.column<double>(6), *row.column<double>(7)};
}

Totals phase_space(api::Query& query, const Extent& across, const Extent& up) {
  const std::array axes{axis_of(across, kPhaseBins), axis_of(up, kPhaseBins)};
  std::vector<api::Cursor> edges;
  api::Cursor counts = query.grid(axes, api::Options().set("weight", "w"), edges);
  Totals totals;
  while (const size_t rows = counts.next()) {
    totals.insert(totals.end(), counts.column<double>(2), counts.column<double>(2) + rows);
  }
  totals.pop_back();  // what is in no bin
  return totals;
}

Totals count_within(api::Query& query, std::span<const Extent> extents) {
  std::string test;
  for (const auto& [field, low, high] : extents) {
    test += concat(test.empty() ? "" : " and ", field, " >= ", low, " and ", field, " < ", high);
  }
  query.where(test);
  return {static_cast<double>(query.count())};
}

}  // namespace

Totals analyse_with_riffle(api::Query& query, const Analysis& analysis) {
  switch (analysis.kind) {
    case AnalysisKind::spectrum:
      return spectrum(query, analysis.extents[0]);
    case AnalysisKind::moments:
      return moments(query);
    case AnalysisKind::phase_space:
      return phase_space(query, analysis.extents[0], analysis.extents[1]);
    case AnalysisKind::expression:
      return query.histogram(axis_of(analysis.extents[0], kSpectrumBins)).numbers<double>("counts");
    default:
      return count_within(query, analysis.extents);
  }
}

}  // namespace riffle::bench
