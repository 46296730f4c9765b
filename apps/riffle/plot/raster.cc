#include "apps/riffle/plot/raster.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "formats/base/error.h"

namespace riffle::plot {
namespace {

// How far an edge lies, at most, from where even bins would have it.
template <typename Place>
double unevenness(std::span<const double> edges, const Place& place) {
  double most = 0;
  for (size_t i = 0; i < edges.size(); ++i) {
    most = std::max(most, std::abs(place(edges[i]) - i / (edges.size() - 1.0)));
  }
  return most;
}

Axis axis_for(std::string title, std::span<const double> edges, bool log) {
  double low = edges.front();
  double high = edges.back();
  if (low == high) {  // as for the range 2:2
    constexpr double kLargest = std::numeric_limits<double>::max();
    const double margin = std::isnormal(low) ? std::abs(low) / 10 : 1;
    low = std::max(low - margin, -kLargest);
    high = std::min(high + margin, kLargest);
  }
  // The data's extremes tend to fall just short of round numbers, such as a box's wall at 0.
  constexpr double kReach = 0.005;
  Axis linear = linear_axis(title, low, high, /*whole=*/false, kReach);
  if (low <= 0 || std::log10(low) == std::log10(high)) return linear;
  Axis logarithmic = with_enough_ticks(log_axis(std::move(title), low, high), low, high);
  const bool fits = spans_decades(low, high) &&
                    unevenness(edges, logarithmic.place) < unevenness(edges, linear.place);
  return log || fits ? logarithmic : linear;
}

}  // namespace

BinnedAxis::BinnedAxis(std::string title, std::vector<double> edges, bool log)
    : axis(axis_for(std::move(title), edges, log)), positions(std::move(edges)) {
  for (double& position : positions) position = std::clamp(axis.place(position), 0.0, 1.0);
}

size_t BinnedAxis::cells_within(size_t most) const {
  const bool is_even = unevenness(positions, std::identity()) * most < 0.25;
  return is_even ? std::min(bins(), most) : most;
}

// A bin too narrow for a cell of its own joins the one that holds its middle.
Raster::Side::Side(std::span<const double> positions, size_t cells) : bins_in_cell(cells) {
  cells_of_bin.reserve(positions.size() - 1);
  for (size_t bin = 0; bin + 1 < positions.size(); ++bin) {
    const double low = positions[bin] * cells;
    const double high = positions[bin + 1] * cells;
    auto first = static_cast<uint32_t>(std::lround(low));
    auto end = static_cast<uint32_t>(std::lround(high));
    if (first >= end) {
      first = static_cast<uint32_t>(std::min((low + high) / 2, cells - 1.0));
      end = first + 1;
    }
    cells_of_bin.emplace_back(first, end);
    for (uint32_t cell = first; cell < end; ++cell) ++bins_in_cell[cell];
  }
}

Raster::Raster(const BinnedAxis& x, size_t columns)
    : x_(x.positions, columns), y_(std::array{0.0, 1.0}, 1) {}

Raster::Raster(const BinnedAxis& x, size_t columns, const BinnedAxis& y, size_t rows)
    : x_(x.positions, columns), y_(y.positions, rows) {}

void Raster::add(size_t bin, double amount) {
  if (amount == 0) return;
  const auto [left, right] = x_.cells_of_bin[bin / y_.cells_of_bin.size()];
  const auto [bottom, top] = y_.cells_of_bin[bin % y_.cells_of_bin.size()];
  for (size_t i = left; i < right; ++i) {
    for (size_t j = bottom; j < top; ++j) {
      cells_[i][j] += amount / (x_.bins_in_cell[i] * y_.bins_in_cell[j]);
    }
  }
}

Cells Raster::take() { return std::exchange(cells_, empty_cells()); }

Cells Raster::empty_cells() const {
  return {x_.bins_in_cell.size(), std::vector<double>(y_.bins_in_cell.size())};
}

uint64_t Raster::most_in_cell() const {
  return static_cast<uint64_t>(std::ranges::max(x_.bins_in_cell) *
                               std::ranges::max(y_.bins_in_cell));
}

std::string Raster::note() const {
  const uint64_t most = most_in_cell();
  return most > 1 ? concat("Up to ", most, " neighbouring bins are averaged.") : "";
}

}  // namespace riffle::plot
