#include "apps/compact/source_step.h"

#include "query/rows/row_window.h"
#include "query/scan/key_counts.h"

namespace riffle::compact {
namespace {

// Equal keys stay in one log unless they are more than this part of an owner's load.
constexpr uint64_t kLoadPerUndividedTie = 256;

// The logs' records are laid end to end, and a run goes to the rank that has its middle.
std::vector<RunRef> runs_of_share(StepReader& step, importing::Share share) {
  std::vector<uint64_t> starts{0};
  for (const LogEntry& log : step.manifest().logs) {
    starts.push_back(starts.back() + log.records_within(KeyRange()));
  }
  const importing::Interval own = share.of(starts.back());
  const auto has_some = [&](uint32_t log) {
    return !own.within(starts[log], starts[log + 1] - starts[log]).empty();
  };
  std::vector<RunRef> runs;
  std::vector<uint64_t> next = starts;
  const auto take_if_own = [&](RunRef run) {
    const uint64_t middle = next[run.id.log] + run->count / 2;
    next[run.id.log] += run->count;
    if (middle >= own.begin && middle < own.end) runs.push_back(run);
  };
  step.for_each_run({RunKind::source, RunKind::owned, RunKind::unrouted}, KeyRange(), take_if_own,
                    has_some);
  return runs;
}

class ShareRows final : public RowStream {
 public:
  ShareRows(StepReader& step, importing::Share share, size_t memory)
      : window_(step.dataset(), memory,
                {step.schema().all_fields(), step.schema().key, false, &step.entry()}),
        planner_(step, Selection(), window_.fields(), runs_of_share(step, share)) {}

  RowBatch next() override {
    RowBatch rows;
    while (rows.size() == 0 && !planner_.done()) {
      rows = window_.read_stored(planner_, planner_.next(window_.capacity()));
    }
    return rows;
  }

 private:
  RowWindow window_;
  ScanPlanner planner_;
};

}  // namespace

Cut cut_before(StepReader& step, importing::Share share) {
  const uint64_t records = step.manifest().records;
  const uint64_t wanted = share.of(records).begin;
  if (wanted == 0) return {};
  const Key key = key_at_rank(step, KeyRange(), wanted);
  const uint64_t ties = count_keys(step, {key, key});
  if (ties <= records / share.ranks / kLoadPerUndividedTie) return {key, 0};
  const uint64_t ties_above = std::min(ties, count_keys(step, {0, key}) - wanted);
  return {key, static_cast<uint64_t>(__uint128_t{ties - ties_above} * Cut::kWhole / ties)};
}

std::unique_ptr<RowStream> rows_of_share(StepReader& step, importing::Share share, size_t memory) {
  return std::make_unique<ShareRows>(step, share, memory);
}

}  // namespace riffle::compact
