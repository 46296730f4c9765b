#include "apps/riffle/report/history.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace riffle::report {
namespace {

constexpr uint64_t kMostShares = 8;

std::vector<double> numbers_if_any(const api::Values& info, const char* name) {
  return info.has(name) ? info.numbers<double>(name) : std::vector<double>();
}

StepFacts plain_facts(const api::Values& info) {
  const auto key = [&info](const char* name) {
    return info.has(name) ? info.numbers<double>(name).at(0) : kMissing;
  };
  return {.step = info.i64("step"),
          .time = info.f64("time"),
          .placement = info.text("placement"),
          .records = info.u64("records"),
          .ranks = info.u64("ranks"),
          .rounds = info.u64("rounds"),
          .renegotiations = info.u64("renegotiations"),
          .unrouted_records = info.u64("unrouted_records"),
          .shuffled_bytes = info.u64("shuffled_bytes"),
          .stored_bytes = info.u64("stored_bytes"),
          .id_shuffled_bytes = info.u64("id_shuffled_bytes"),
          .id_stored_bytes = info.u64("id_stored_bytes"),
          .key_min = key("key_min"),
          .key_max = key("key_max"),
          .hot_threshold = key("hot_threshold"),
          .cuts = {}};
}

std::vector<double> cuts_at_shares(const std::vector<double>& cuts, size_t shares) {
  std::vector<double> chosen(shares - 1, kMissing);
  if (cuts.empty()) return chosen;
  for (size_t share = 1; share < shares; ++share) {
    const size_t owners_below = (share * (cuts.size() + 1) + shares / 2) / shares;
    chosen[share - 1] = cuts[std::clamp<size_t>(owners_below, 1, cuts.size()) - 1];
  }
  return chosen;
}

}  // namespace

History::History(const api::Dataset& dataset) : fields(dataset.fields()) {
  const api::Values info = dataset.info();
  key = dataset.field(info.text("key"));
  if (info.has("id")) id = info.text("id");
  for (const api::Field& field : fields) record_size += riffle_type_size(field.type);
  step_numbers = info.numbers<int64_t>("steps");

  // Every step must give the same number of cuts, though a restart may change its ranks.
  for (const int64_t step : step_numbers) {
    steps.push_back(plain_facts(dataset.step_info(step)));
    most_ranks = std::max(most_ranks, steps.back().ranks);
  }
  shares = std::clamp<uint64_t>(most_ranks, 1, kMostShares);

  for (size_t index = 0; index < steps.size(); ++index) {
    StepFacts& facts = steps[index];
    const api::Values step = dataset.step_info(facts.step);
    const std::string own_weight(step.has("weight") ? step.text("weight") : "");
    weight = index == 0 || weight == own_weight ? own_weight : "";
    if (step.has("precision")) precisions.emplace(step.text("precision"));
    std::vector<double> loads = numbers_if_any(step, "owner_records");
    const double routed = std::accumulate(loads.begin(), loads.end(), 0.0);
    facts.cuts =
        cuts_at_shares(routed > 0 ? numbers_if_any(step, "cuts") : std::vector<double>(), shares);
    if (routed == 0) continue;
    const auto [fewest, most] = std::ranges::minmax(loads);
    facts.emptiest = fewest * loads.size() / routed;
    facts.fullest = most * loads.size() / routed;
    if (owner_records.empty() || facts.fullest > steps[least_balanced].fullest) {
      least_balanced = index;
      owner_records = std::move(loads);
    }
  }
}

std::vector<double> History::each(const std::function<double(const StepFacts&)>& value) const {
  std::vector<double> values(steps.size());
  std::ranges::transform(steps, values.begin(), value);
  return values;
}

uint64_t History::total(uint64_t StepFacts::*count) const {
  uint64_t sum = 0;
  for (const StepFacts& facts : steps) sum += facts.*count;
  return sum;
}

}  // namespace riffle::report
