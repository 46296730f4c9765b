#include "bench/read/riffle_analysis.h"

namespace riffle::bench {
namespace {

api::Cursor unordered_rows(api::Query& query, const std::vector<std::string>& fields) {
  query.fields(fields);
  api::check(riffle_query_unordered(query.get(), 1));
  return query.rows();
}

Totals spectrum(api::Query& query, const Extent& keys) {
  api::Options options;
  options.set("bins", concat(kSpectrumBins)).set("range", concat(keys.low, ':', keys.high));
  options.set("log", "true").set("weight", "w").set("outside", "false");
  return query.histogram(options).numbers<double>("counts");
}

Totals moments(api::Query& query) {
  api::Cursor cursor = unordered_rows(query, {"ux", "w"});
  double weight = 0, first = 0, second = 0;
  while (const size_t rows = cursor.next()) {
    const auto* ux = cursor.column<float>(0);
    const auto* w = cursor.column<float>(1);
    for (size_t row = 0; row < rows; ++row) {
      const double product = static_cast<double>(w[row]) * ux[row];
      weight += w[row];
      first += product;
      second += product * ux[row];
    }
  }
  return moments_of(weight, first, second);
}

template <typename Position>
Totals phase_space(api::Query& query, const Extent& across, const Extent& up) {
  api::Cursor cursor = unordered_rows(query, {across.field, up.field, "w"});
  const double per_x = across.bins_per_unit(kPhaseBins), per_ux = up.bins_per_unit(kPhaseBins);
  Totals totals(kPhaseBins * kPhaseBins);
  while (const size_t rows = cursor.next()) {
    const auto* x = cursor.column<Position>(0);
    const auto* ux = cursor.column<float>(1);
    const auto* w = cursor.column<float>(2);
    for (size_t row = 0; row < rows; ++row) {
      if (!across.contains(x[row]) || !up.contains(ux[row])) continue;
      const auto column = static_cast<int>((x[row] - across.low) * per_x);
      totals[column * kPhaseBins + static_cast<int>((ux[row] - up.low) * per_ux)] += w[row];
    }
  }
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
    case AnalysisKind::phase_space: {
      const auto bin = analysis.x_is_double ? phase_space<double> : phase_space<float>;
      return bin(query, analysis.extents[0], analysis.extents[1]);
    }
    default:
      return count_within(query, analysis.extents);
  }
}

}  // namespace riffle::bench
