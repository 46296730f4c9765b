#include "shuffle/rounds/negotiator.h"

#include <algorithm>

namespace riffle {

size_t Negotiator::message_size(size_t owners, size_t knots) {
  return std::max(knots * sizeof(Knot), sizeof(Question) + owners * sizeof(Cut));
}

void Negotiator::begin_table(Partition& partition, std::span<const SortedKeys> batches,
                             RoundOutlook outlook) {
  partition_ = &partition;
  batches_ = batches;
  outlook_ = outlook;
  recutting_ = partition.negotiations == 0;
  question_ = recutting_ ? Question::summary : Question::tally;
}

void Negotiator::begin_threshold(std::span<const Key> keys, double hot_share) {
  hot_share_ = hot_share;
  recutting_ = false;
  summary_.clear();
  summary_.add(keys);
  question_ = Question::threshold;
}

bool Negotiator::prepare() {
  if (question_ == Question::tally) {
    std::fill(tally_.begin(), tally_.end(), 0);
    for (const SortedKeys& batch : batches_) tally_keys(batch, partition_->table, tally_);
  } else if (question_ == Question::summary) {
    summary_.clear();
    for (const SortedKeys& batch : batches_) summary_.add(batch.keys);
  }
  return question_ != Question::none;
}

void Negotiator::absorb(Bytes contribution) {
  if (question_ != Question::tally) return summary_.merge(array_of<const Knot>(contribution));
  const auto counts = array_of<const uint64_t>(contribution);
  for (size_t owner = 0; owner < counts.size(); ++owner) tally_[owner] += counts[owner];
}

Bytes Negotiator::contribution() const {
  return question_ == Question::tally ? bytes_of(std::span(tally_)) : bytes_of(summary_.knots());
}

// Trims `cuts` to those that it fills.
Negotiator::Question Negotiator::next_on_root(std::span<Cut>& cuts) {
  if (question_ == Question::threshold) {
    cuts[0] = summary_.cut_at(summary_.total() * (1 - hot_share_));
    cuts = cuts.first(summary_.knots().empty() ? 0 : 1);
    return Question::none;
  }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the root has one.
  Balancer& balancer = *partition_->balancer;
  cuts = cuts.first(partition_->table.size());
  if (question_ == Question::summary) {
    balancer.cut(summary_, outlook_, cuts);
    return Question::tally;
  }
  if (recutting_ && balancer.refine(summary_, tally_, cuts)) return Question::tally;
  cuts = {};
  if (!recutting_ && !balancer.tolerates(tally_, outlook_)) return Question::summary;
  balancer.charge(tally_);
  return Question::none;
}

size_t Negotiator::decide(MutableBytes decision) {
  std::span<Cut> cuts = array_of<Cut>(decision.subspan(sizeof(Question)));
  store(decision.data(), next_on_root(cuts));
  return sizeof(Question) + cuts.size_bytes();
}

void Negotiator::accept(Bytes decision) {
  const auto cuts = array_of<const Cut>(decision.subspan(sizeof(Question)));
  if (question_ == Question::threshold) {
    threshold_ = cuts.empty() ? std::nullopt : std::optional(cuts[0]);
  } else {
    std::copy(cuts.begin(), cuts.end(), partition_->table.begin());
    if (question_ == Question::summary) ++partition_->negotiations;
  }
  question_ = load<Question>(decision.data());
  if (question_ == Question::summary) recutting_ = true;
}

}  // namespace riffle
