#include "query/aggregate/moment_sums.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/base/number_kernels.h"
#include "formats/base/vector_kernels.h"

namespace riffle {
namespace {

constexpr size_t place_of(size_t i, size_t j) { return i * (i + 1) / 2 + j; }

}  // namespace

void MomentSums::add(const MomentSums& other) {
  const double size = size_of_weights + other.size_of_weights;
  const double share = other.size_of_weights > 0 ? other.size_of_weights / size : 0;
  const auto pivot_for = [&](size_t i) {
    const double ours = variables[i].pivot;
    const double theirs = other.variables[i].pivot;
    return share == 1 ? theirs : ours + (theirs - ours) * share;
  };
  // One of the sums about the new pivots.
  const auto moved = [&](const MomentSums& sums, size_t i, size_t j) {
    if (sums.size_of_weights == 0) return sums.seconds[place_of(i, j)];
    const Variable& a = sums.variables[i];
    const Variable& b = sums.variables[j];
    const double shift_a = a.pivot - pivot_for(i);
    const double shift_b = b.pivot - pivot_for(j);
    return sums.seconds[place_of(i, j)] + shift_a * b.first + shift_b * a.first +
           sums.weight * shift_a * shift_b;
  };
  for (size_t i = 0; i < variables.size(); ++i) {
    for (size_t j = 0; j <= i; ++j)
      seconds[place_of(i, j)] = moved(*this, i, j) + moved(other, i, j);
  }
  for (size_t i = 0; i < variables.size(); ++i) {
    const double pivot = pivot_for(i);
    Variable& ours = variables[i];
    const Variable& theirs = other.variables[i];
    ours.first +=
        weight * (ours.pivot - pivot) + theirs.first + other.weight * (theirs.pivot - pivot);
    ours.pivot = pivot;
    ours.overflow += theirs.overflow;
    ours.keys.include(theirs.keys);
    ours.nans += theirs.nans;
  }
  count += other.count;
  weight += other.weight;
  size_of_weights = size;
}

void MomentSums::clear() {
  count = 0;
  weight = size_of_weights = 0;
  std::ranges::fill(variables, Variable());
  std::ranges::fill(seconds, 0);
}

double MomentSums::mean(size_t i) const {
  const Variable& variable = variables[i];
  return variable.overflow != 0 ? variable.overflow / weight
                                : variable.pivot + variable.first / weight;
}

double MomentSums::covariance(size_t i, size_t j) const {
  if (variables[i].overflow != 0 || variables[j].overflow != 0) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const double moment = seconds[place_of(std::max(i, j), std::min(i, j))] / weight -
                        variables[i].first / weight * (variables[j].first / weight);
  // Rounding must not make a variance negative, whose root would be NaN.
  const bool has_one_sign = std::abs(weight) >= size_of_weights * (1 - 0x1p-40);
  return i == j && has_one_sign && moment < 0 ? 0 : moment;
}

MomentBatch::MomentBatch(std::vector<riffle_type> types)
    : types_(std::move(types)), arrays_(2 + types_.size()), sums_(types_.size()) {
  arrays_[0].values.fill(1);
}

void MomentBatch::sum_variable(size_t variable, size_t rows, size_t padded) {
  const NumberKernels& kernels = vector_kernels().numbers;
  double* own = values(variable);
  double* products = types_.size() > 1 ? arrays_[1].values.data() : nullptr;
  // The padding weighs nothing, and has a value that is there already.
  const double* finite =
      std::find_if(own, own + rows - 1, [](double x) { return std::isfinite(x); });
  std::fill(own + rows, own + padded, *finite);

  MomentSums::Variable& sums = sums_.variables[variable];
  const Spread spread = kernels.spread(own, weights(), padded);
  sums = {};
  visit_numeric(types_[variable], [&]<typename T>(T) {
    if (spread.least > spread.greatest || (std::is_integral_v<T> && sizeof(T) == 8)) return;
    sums.keys = {key_of(static_cast<T>(spread.least)), key_of(static_cast<T>(spread.greatest))};
  });
  if (!std::isfinite(spread.sum)) {
    for (size_t row = 0; row < rows; ++row) {
      sums.nans += std::isnan(own[row]) ? 1 : 0;
      sums.overflow += weights()[row] * own[row];
    }
    if (std::isfinite(sums.overflow)) sums.overflow = 0;
  } else if (sums_.size_of_weights > 0) {
    sums.pivot = std::clamp(spread.sum / sums_.size_of_weights, spread.least, spread.greatest);
  }
  const TwoSums centred = kernels.centre(own, sums.pivot, weights(), padded, products);
  sums.first = centred.first;
  sums_.seconds[place_of(variable, variable)] = centred.second;
  for (size_t other = 0; other < variable; ++other) {
    sums_.seconds[place_of(variable, other)] = kernels.dot(products, values(other), padded);
  }
}

void MomentBatch::flush(bool is_weighted, MomentSums& total) {
  const size_t rows = std::exchange(rows_, 0);
  if (rows == 0) return;
  const size_t padded = divide_up(rows, kSumWidth) * kSumWidth;
  std::fill(weights() + rows, weights() + padded, 0);
  sums_.count = rows;
  sums_.weight = sums_.size_of_weights = static_cast<double>(rows);
  if (is_weighted) {
    const TwoSums weighed = vector_kernels().numbers.weigh(weights(), padded);
    sums_.weight = weighed.first;
    sums_.size_of_weights = weighed.second;
  }
  for (size_t variable = 0; variable < types_.size(); ++variable)
    sum_variable(variable, rows, padded);
  std::fill(weights() + rows, weights() + padded, 1);
  total.add(sums_);
}

}  // namespace riffle
