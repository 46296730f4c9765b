#include "bench/read/analysis.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace riffle::bench {
namespace {

std::vector<double> values_of(const Trace& trace, const std::string& name) {
  std::vector<double> values(trace.count());
  if (name == kRadius) {
    for (const char* axis : {"x", "y", "z"}) {
      const std::vector<double> along = values_of(trace, axis);
      for (size_t row = 0; row < values.size(); ++row) values[row] += along[row] * along[row];
    }
    for (double& value : values) value = std::sqrt(value);
    return values;
  }
  const Field& field = trace.schema().fields()[trace.schema().index_of(name)];
  for (size_t row = 0; row < values.size(); ++row) {
    const uint8_t* value = trace.record(row) + field.offset;
    values[row] = field.type == RIFFLE_F64 ? load<double>(value) : load<float>(value);
  }
  return values;
}

Extent between_quantiles(const std::string& name, std::vector<double> values, double low,
                         double high) {
  const auto at = [&values](double share) {
    const auto place = values.begin() + std::llround(share * (values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
  };
  return {name, at(low), at(high)};
}

std::vector<Extent> choose_extents(const Trace& trace, AnalysisKind kind, uint64_t number) {
  const auto extent = [&trace](const std::string& name, double low, double high) {
    return between_quantiles(name, values_of(trace, name), low, high);
  };
  const auto slice = [&](const std::string& name, double share, double turn) {
    const double low = std::fmod((number + 1) * turn, 1) * (1 - share);
    return extent(name, low, low + share);
  };
  // No value then lies on an edge, where contenders might round differently.
  const auto widened = [](const Extent& whole) {
    const double margin = (whole.high - whole.low) / 1000 / std::numbers::pi;
    return Extent{whole.field, whole.low - margin, whole.high + 2 * margin};
  };
  switch (kind) {
    case AnalysisKind::spectrum: {
      const std::string& key = trace.schema().key_field().name;
      std::vector<double> positive = values_of(trace, key);
      std::erase_if(positive, [](double value) { return !(value > 0); });
      if (positive.empty()) fail(RIFFLE_INVALID_ARGUMENT, "the trace has no positive key");
      const Extent keys = between_quantiles(key, std::move(positive), 0.001, 1);
      return {{key, keys.low * 0.999, keys.high * 1.001}};
    }
    case AnalysisKind::phase_space:
      return {widened(extent("x", 0, 1)), widened(extent("ux", 0.001, 0.999))};
    case AnalysisKind::expression:
      return {widened(extent(kRadius, 0, 1))};
    case AnalysisKind::band:
      return {slice("ux", 0.01, std::numbers::phi)};
    case AnalysisKind::box:
      return {slice("x", 0.1, std::numbers::phi), slice("y", 0.1, std::numbers::sqrt2),
              slice("z", 0.1, std::numbers::sqrt3)};
    default:
      return {};
  }
}

Totals brute_force(const Trace& trace, AnalysisKind kind, std::span<const Extent> extents) {
  const std::vector<double> w = values_of(trace, "w");
  if (kind == AnalysisKind::moments) {
    const std::vector<double> ux = values_of(trace, "ux");
    std::array<long double, 3> sums{};
    for (size_t row = 0; row < w.size(); ++row) {
      sums = {sums[0] + w[row], sums[1] + 1.0L * w[row] * ux[row],
              sums[2] + 1.0L * w[row] * ux[row] * ux[row]};
    }
    return moments_of(sums[0], sums[1], sums[2]);
  }
  const bool is_spectrum = kind == AnalysisKind::spectrum;
  const bool is_weighted = is_spectrum || kind == AnalysisKind::phase_space;
  const size_t bins = is_spectrum || kind == AnalysisKind::expression ? kSpectrumBins
                      : kind == AnalysisKind::phase_space             ? kPhaseBins
                                                                      : 1;
  std::vector<std::vector<double>> columns;
  size_t cells = 1;
  for (const Extent& extent : extents) {
    columns.push_back(values_of(trace, extent.field));
    cells *= bins;
  }
  Totals totals(cells);
  for (size_t row = 0; row < w.size(); ++row) {
    size_t cell = 0, axis = 0;
    for (; axis < extents.size() && extents[axis].contains(columns[axis][row]); ++axis) {
      const auto& [field, low, high] = extents[axis];
      const double value = columns[axis][row];
      const double share =
          is_spectrum ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
      cell = cell * bins + static_cast<size_t>(share * bins);
    }
    if (axis == extents.size()) totals[cell] += is_weighted ? w[row] : 1;
  }
  return totals;
}

}  // namespace

Analysis::Analysis(const Trace& trace, AnalysisKind asked, uint64_t number) : kind(asked) {
  if (!analysable(trace.schema())) {
    fail(RIFFLE_INVALID_ARGUMENT,
         "the analyses need a key, ux and w of type f32, and real x, y and z");
  }
  extents = choose_extents(trace, kind, number);
  answer = brute_force(trace, kind, extents);
}

void Analysis::expect(const Totals& totals, std::string_view who) const {
  if (totals.size() != answer.size())
    fail(RIFFLE_MISMATCH, who, " gave ", totals.size(), " totals");
  for (size_t i = 0; i < answer.size(); ++i) {
    // A mean near zero is judged by the spread around it.
    const bool is_mean = kind == AnalysisKind::moments && i == 1;
    const double scale = std::abs(answer[i]) + (is_mean ? std::sqrt(answer[2]) : 0);
    if (!(std::abs(totals[i] - answer[i]) <= 1e-8 * scale)) {
      fail(RIFFLE_MISMATCH, who, " gave ", totals[i], " as total ", i, ", but the trace has ",
           answer[i]);
    }
  }
}

}  // namespace riffle::bench
