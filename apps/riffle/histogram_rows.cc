#include "apps/riffle/histogram_rows.h"

#include <array>

namespace riffle::cli {
namespace {

api::Options options_of(const AxisChoice& axis) {
  api::Options options;
  if (axis.field) options.set("field", *axis.field);
  if (axis.bins) options.set("bins", concat(*axis.bins));
  if (axis.range) options.set("range", *axis.range);
  if (axis.edges) options.set("edges", *axis.edges);
  if (axis.log) options.set("log", "true");
  return options;
}

}  // namespace

HistogramRows::HistogramRows(api::Query& query, std::span<const AxisChoice> axes,
                             const std::optional<std::string>& weight, bool outside) {
  api::Options options = axes.size() == 1 ? options_of(axes[0]) : api::Options();
  if (weight) options.set("weight", *weight);
  if (!outside) options.set("outside", "false");
  if (axes.size() == 1) {
    counts_ = query.histogram_rows(options, edges_);
    return;
  }
  std::vector<api::Options> each;
  for (const AxisChoice& axis : axes) each.push_back(options_of(axis));
  counts_ = query.grid(each, options, edges_);
}

std::span<const char* const> HistogramRows::unbinned() const {
  static constexpr std::array kOfOneAxis = {"below", "above", "nan"};
  static constexpr std::array kOfSeveral = {"outside"};
  if (axis_count() == 1) return kOfOneAxis;
  return kOfSeveral;
}

void HistogramRows::for_each_edges(size_t axis, FunctionRef<void(std::span<const double>)> visit) {
  while (const size_t rows = edges_[axis].next()) visit({edges_[axis].column<double>(0), rows});
}

std::vector<double> HistogramRows::all_edges(size_t axis) {
  std::vector<double> edges;
  for_each_edges(axis, [&edges](std::span<const double> some) {
    edges.insert(edges.end(), some.begin(), some.end());
  });
  return edges;
}

void HistogramRows::for_each_batch(FunctionRef<void(const BinBatch&)> visit) {
  const riffle_type type = count_type();
  const bool has_ends = axis_count() == 1;
  while (const size_t rows = counts_.next()) {
    visit({counts_.column<int64_t>(0),
           *counts_.column<int64_t>(1),
           has_ends ? counts_.column<double>(2) : nullptr,
           has_ends ? counts_.column<double>(3) : nullptr,
           {type, counts_.column(has_ends ? 4 : 2), rows}});
  }
}

}  // namespace riffle::cli
