#include "libpartition/balancer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace riffle {
namespace {

// As fractions of the mean load: what the fullest owner may exceed it by, and the loads' deviation.
constexpr double kMostExcess = 0.04;
constexpr double kMostDeviation = 0.008;
// One round may not swamp an owner, however well the step balances: all ranks would wait for it.
constexpr double kMostInRound = 1.5;
constexpr double kSmallCount = 1024;

constexpr double kGoodDeviation = 0.003;
constexpr size_t kMostRefinements = 3;

double sum_of(std::span<const uint64_t> tally) {
  return static_cast<double>(std::accumulate(tally.begin(), tally.end(), uint64_t{0}));
}

}  // namespace

Balancer::Balancer(size_t owners)
    : loads_(owners), wanted_(owners), positions_(owners), corrected_(owners) {}

bool Balancer::tolerates(std::span<const uint64_t> tally, RoundOutlook outlook) const {
  const auto owners = static_cast<double>(loads_.size());
  const double round_mean = sum_of(tally) / owners;
  const double mean = mean_load() + round_mean;
  double squares = 0;
  for (size_t owner = 0; owner < loads_.size(); ++owner) {
    const auto count = static_cast<double>(tally[owner]);
    const double excess = loads_[owner] + count - mean;
    if (excess > kMostExcess * mean + outlook.slack) return false;
    if (count > kMostInRound * round_mean + kSmallCount) return false;
    squares += excess * excess;
  }
  // A table cut from one round misses the true distribution by that round's sampling noise. Cutting
  // again would not help, except to even out the loads in the last round.
  const double noise = outlook.last ? 0 : 1.5 / std::sqrt(round_mean + 1);
  return std::sqrt(squares / owners) <= std::max(kMostDeviation, noise) * mean + outlook.slack;
}

void Balancer::cut(const Summary& summary, RoundOutlook outlook, std::span<Cut> table) {
  // The table may stay for many rounds, and would overshoot if it corrected a surplus in one.
  const double horizon = outlook.last ? 1 : 2 * static_cast<double>(rounds_ + 1);
  const double even = summary.total() / static_cast<double>(loads_.size());
  double sum = 0;
  for (size_t owner = 0; owner < loads_.size(); ++owner) {
    sum += std::max(0.0, even - (loads_[owner] - mean_load()) / horizon);
    wanted_[owner] = sum;
  }
  for (double& position : wanted_) position *= sum > 0 ? summary.total() / sum : 0;
  positions_ = wanted_;
  refinements_ = 0;
  fill(summary, table);
}

bool Balancer::refine(const Summary& summary, std::span<const uint64_t> tally,
                      std::span<Cut> table) {
  const auto owners = static_cast<double>(loads_.size());
  const double even = summary.total() / owners;
  double squares = 0;
  double worst = 0;
  for (size_t owner = 0; owner < tally.size(); ++owner) {
    const double share = wanted_[owner] - (owner == 0 ? 0 : wanted_[owner - 1]);
    const double error = static_cast<double>(tally[owner]) - share;
    squares += error * error;
    worst = std::max(worst, error);
  }
  const bool good = std::sqrt(squares / owners) <= kGoodDeviation * even + 1 &&
                    worst <= kMostExcess / 2 * even + 2;
  if (good || refinements_++ == kMostRefinements) return false;

  // The tally gives the true count below each position used. Interpolate between those.
  size_t owner = 0;
  double below = 0;
  for (size_t i = 0; i < wanted_.size(); ++i) {
    while (owner + 1 < tally.size() && below + static_cast<double>(tally[owner]) <= wanted_[i]) {
      below += static_cast<double>(tally[owner++]);
    }
    const double from = owner == 0 ? 0 : positions_[owner - 1];
    const double part = (wanted_[i] - below) / std::max(1.0, static_cast<double>(tally[owner]));
    corrected_[i] = from + std::min(part, 1.0) * (positions_[owner] - from);
  }
  corrected_.back() = summary.total();
  positions_.swap(corrected_);
  fill(summary, table);
  return true;
}

void Balancer::fill(const Summary& summary, std::span<Cut> table) const {
  // The exchange sends each key once only if the cuts ascend, so that does not rest on rounding.
  Cut previous;
  for (size_t i = 0; i < table.size(); ++i) {
    previous = table[i] = std::max(previous, summary.cut_at(positions_[i]));
  }
}

void Balancer::charge(std::span<const uint64_t> tally) {
  for (size_t owner = 0; owner < loads_.size(); ++owner) {
    loads_[owner] += static_cast<double>(tally[owner]);
  }
  total_ += sum_of(tally);
  ++rounds_;
}

}  // namespace riffle
