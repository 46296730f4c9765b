#include "query/step/target_set.h"

namespace riffle {
namespace {

Target target_of(WidePair pair) {
  return {static_cast<uint32_t>(pair.key >> 32), static_cast<uint32_t>(pair.key)};
}

}  // namespace

void TargetSet::sort_distinct() {
  std::vector<WidePair> sorted(targets_.size());
  sort_pairs(targets_, sorted.data(), workers_);
  const auto is_same = [](WidePair a, WidePair b) { return a.key == b.key; };
  targets_.erase(std::unique_copy(sorted.begin(), sorted.end(), targets_.begin(), is_same),
                 targets_.end());
}

void TargetSet::add(std::span<const Target> targets) {
  const std::lock_guard lock(mutex_);
  for (const Target target : targets) {
    // Repeats are dropped as they pile up.
    if (targets_.size() == std::min(sort_at_, most_)) {
      sort_distinct();
      if (targets_.size() > most_ / 2) {
        span_.end = target_of(targets_[most_ / 2]);
        targets_.resize(most_ / 2);
      }
      sort_at_ = std::max(sort_at_, 4 * targets_.size());
      targets_.reserve(std::min(sort_at_, most_));
    }
    if (span_.contains(target)) targets_.push_back({uint64_t{target.log} << 32 | target.number, 0});
  }
}

std::vector<Target> TargetSet::take() {
  sort_distinct();
  std::vector<Target> targets(targets_.size());
  std::ranges::transform(targets_, targets.begin(), target_of);
  return targets;
}

}  // namespace riffle
