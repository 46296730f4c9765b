#include "apps/compact/exact_cuts.h"

#include "query/scan/key_counts.h"

namespace riffle::compact {
namespace {

// Equal keys stay in one log unless they are more than this part of an owner's load.
constexpr uint64_t kLoadPerUndividedTie = 256;

}  // namespace

Cut cut_before(StepReader& step, importing::Share share) {
  const uint64_t records = step.manifest().records;
  const uint64_t wanted = share.of(records).begin;
  if (wanted == 0) return {};
  const Key key = key_at_rank(step, KeyRange(), wanted);
  const uint64_t ties = count_keys(step, KeyRange{key, key});
  if (ties <= records / share.ranks / kLoadPerUndividedTie) return {key, 0};
  const uint64_t ties_above = std::min(ties, count_keys(step, KeyRange{0, key}) - wanted);
  return {key, static_cast<uint64_t>(__uint128_t{ties - ties_above} * Cut::kWhole / ties)};
}

}  // namespace riffle::compact
