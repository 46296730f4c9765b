#include "query/aggregate/tile_cells.h"

#include <cmath>

#include "formats/base/vector_kernels.h"
#include "formats/schema/bounds.h"

namespace riffle {
namespace {

// A value's place never falls as the value rises, whatever is rounded on the way. So the margin
// that holds for the cuts themselves separates all values.
std::optional<EvenCuts> as_even(riffle_type type, std::span<const Key> cuts) {
  constexpr double kWidestMargin = 0.1;
  // No finite value reaches the cuts of infinity and NaN.
  while (is_float(type) && !cuts.empty() && cuts.back() >= comparable_keys(type).high) {
    cuts = cuts.first(cuts.size() - 1);
  }
  if (cuts.size() < 2) return std::nullopt;
  const auto value_at = [type](Key cut) { return static_cast<double>(exact_value(type, cut)); };
  EvenCuts even{value_at(cuts.front()), 0, 0, static_cast<uint32_t>(cuts.size())};
  even.scale = (even.count - 1) / (value_at(cuts.back()) - even.first);
  for (size_t i = 0; i < cuts.size(); ++i) {
    const double place = (value_at(cuts[i]) - even.first) * even.scale + 1;
    const double margin = std::abs(place - static_cast<double>(i + 1)) + 0x1p-30;
    if (!(margin < kWidestMargin)) return std::nullopt;
    even.margin = std::max(even.margin, margin);
  }
  return even;
}

}  // namespace

TileCells::TileCells(const StepReader& step, const Column& column, std::span<const Key> cuts)
    : type_(column.type),
      values_(step, column),
      finder_(cuts),
      even_(as_even(column.type, cuts)),
      per_thread_(step.dataset().memory().threads) {}

std::span<uint32_t> TileCells::of(const BlockMatches& block) {
  Room& room = per_thread_[block.thread];
  const size_t count = block.tile.size();
  if (room.cells.size() < count) {
    room.doubles.resize(count);
    room.cells.resize(count);
  }
  const std::span cells(room.cells.data(), count);
  if (!even_) {
    std::ranges::transform(values_.keys(block), cells.begin(), std::cref(finder_));
    return cells;
  }

  const StridedValues values = values_.values(block);
  if (type_ != RIFFLE_F64) to_doubles(type_, values, count, room.doubles.data());
  const double* doubles =
      type_ == RIFFLE_F64 ? reinterpret_cast<const double*>(values.first) : room.doubles.data();
  if (vector_kernels().numbers.find_cells(doubles, count, *even_, cells.data())) return cells;
  visit_numeric(type_, [&]<typename T>(T) {
    for (size_t row = 0; row < count; ++row) {
      if (cells[row] == EvenCuts::kUnsure) cells[row] = finder_(key_at<T>(values[row]));
    }
  });
  return cells;
}

}  // namespace riffle
