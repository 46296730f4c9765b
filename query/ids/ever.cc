// An ever joins two sides by ID: the records that are asked about, and those that pass its test.
// The side that is cheaper to scan is listed first, and its IDs narrow the reading of the other. If
// it has too many, the other is tried; if both have, they are joined through temporary files.
#include "query/ids/ever.h"

#include <algorithm>

#include "query/ids/id_join.h"
#include "query/ids/id_scan.h"
#include "query/scan/planner.h"

namespace riffle {
namespace {

using SharedIds = std::shared_ptr<const IdList>;

// Two lists with their sets, and the fingerprints of one.
constexpr size_t kIdMemory = 80;

// The records of some steps that have these keys and pass a condition.
struct Side {
  std::span<const CatalogEntry> steps;
  KeyRange keys;
  std::shared_ptr<const Predicate> condition;
  bool is_tested = false;  // by an ever

  // Some more, as if every ever in the condition were true.
  Selection at_most(const StepReader& step) const {
    return Selection::matching(step, keys, condition);
  }
};

// Stops, and returns false, when `visit` does.
bool for_each_step(Execution& execution, const Side& side, FunctionRef<bool(StepReader&)> visit) {
  return std::ranges::all_of(side.steps, [&](const CatalogEntry& entry) {
    const uint64_t losses = execution.losses;
    const auto step = StepReader::open(execution, entry);
    const bool goes_on = !step || visit(*step);
    // Under a negation, a record that is lost there would let others pass that should not.
    if (!side.is_tested || execution.losses == losses) return goes_on;
    fail(RIFFLE_DAMAGED, "step ", entry.id.step,
         " is damaged, and ever() cannot skip that: its answer would be wrong, ",
         "and not just short; leave the step out of ever(), and see 'riffle verify'");
  });
}

// The records that a scan would look at.
uint64_t rows_to_scan(Execution& execution, const Side& side) {
  uint64_t rows = 0;
  for_each_step(execution, side, [&](StepReader& step) {
    const Selection selection = side.at_most(step);
    rows +=
        selection.filter ? riffle::rows_to_scan(step, selection) : count_keys(step, selection.keys);
    return true;
  });
  return rows;
}

class Settler final : public EverSettler {
 public:
  // `candidates` may be null. If not, no other ID is asked about.
  Settler(Execution& execution, Side asked, SharedIds candidates)
      : execution_(execution),
        asked_(std::move(asked)),
        candidates_(std::move(candidates)),
        memory_(execution.window() / execution.evers()) {}

  std::shared_ptr<const Predicate> condition_in(StepReader& step) override {
    if (asked_.condition->count_evers() == 0) return asked_.condition;
    // Many questions go over a step more than once.
    if (latest_ && latest_step_ == step.entry().id.step) return latest_;
    latest_.reset();
    auto settled = std::make_shared<Predicate>(*asked_.condition);
    const Selection among = asked_.at_most(step);
    // The rest of the condition may rule out the whole step.
    if (!among.keys.empty()) settle(*settled, step, among);
    latest_step_ = step.entry().id.step;
    return latest_ = std::move(settled);
  }

 private:
  // The IDs that pass a test: as a list, or else in files.
  struct Passing {
    SharedIds list;
    std::unique_ptr<IdJoin> join = nullptr;
  };

  void settle(Predicate& predicate, StepReader& step, const Selection& among) {
    for (Predicate& operand : predicate.operands) settle(operand, step, among);
    if (predicate.kind != Predicate::Kind::ever) return;
    const Ever* ever = predicate.ever.get();
    if (!passing_.contains(ever))
      passing_.emplace(ever, find_passing({ever->steps, {}, ever->test, true}));
    const auto& [list, join] = passing_.at(ever);
    // A search by ID has no use for the blocks, and neither has a negation.
    const bool can_narrow = !predicate.negated && !is_searched_;
    predicate.set = join ? join->records_in(step, among)
                         : records_with_ids(step, list, can_narrow ? &among : nullptr);
    predicate.kind = Predicate::Kind::member;
    predicate.ever.reset();
  }

  Passing find_passing(const Side& tested) {
    if (candidates_) return {passing_candidates(tested)};
    if (!asked_rows_) asked_rows_ = rows_to_scan(execution_, asked_);
    const uint64_t tested_rows = rows_to_scan(execution_, tested);
    if (*asked_rows_ <= tested_rows && list_candidates()) return {passing_candidates(tested)};

    Settler within(execution_, tested, nullptr);
    const auto exactly = [&](StepReader& step) {
      return Selection::matching(step, {}, within.condition_in(step));
    };
    if (SharedIds list = list_ids(tested, exactly)) return {std::move(list)};
    if (list_candidates()) return {passing_candidates(tested)};

    auto join = std::make_unique<IdJoin>(execution_.dataset(), tested_rows, memory_);
    for_each_step(execution_, tested, [&](StepReader& step) {
      return scan_ids(step, exactly(step), [&](const BlockMatches&, std::span<const uint64_t> ids) {
        join->add(ids);
        return true;
      });
    });
    join->finish(tested.steps.size() > 1 && asked_.steps.size() > 1);
    return {nullptr, std::move(join)};
  }

  // Null if they are too many.
  SharedIds list_ids(const Side& side, FunctionRef<Selection(StepReader&)> selection_in) const {
    const size_t most = memory_ / kIdMemory;
    std::vector<uint64_t> ids;
    const auto add = [&](const BlockMatches&, std::span<const uint64_t> some) {
      ids.insert(ids.end(), some.begin(), some.end());
      if (ids.size() <= 2 * most) return true;
      drop_repeats(ids);
      return ids.size() <= most;
    };
    if (!for_each_step(execution_, side,
                       [&](StepReader& step) { return scan_ids(step, selection_in(step), add); })) {
      return nullptr;
    }
    drop_repeats(ids);
    if (ids.size() > most) return nullptr;
    ids.shrink_to_fit();
    return std::make_shared<const IdList>(std::move(ids));
  }

  // Tries it once.
  bool list_candidates() {
    if (!std::exchange(has_tried_candidates_, true)) {
      candidates_ = list_ids(asked_, [this](StepReader& step) { return asked_.at_most(step); });
    }
    return candidates_ != nullptr;
  }

  // An ID that has passed is not looked for in later steps.
  SharedIds passing_candidates(const Side& tested) const {
    Settler within(execution_, tested, candidates_);
    std::vector<uint64_t> passing;
    SharedIds left = candidates_;
    for_each_step(execution_, tested, [&](StepReader& step) {
      if (left->ids.empty()) return false;
      const Selection among = Selection::matching(step, {}, within.condition_in(step));
      std::vector<bool> passes(left->ids.size());
      scan_ids(step, selection_with_ids(step, among, left),
               [&](const BlockMatches&, std::span<const uint64_t> ids) {
                 for (const uint64_t id : ids) passes[left->set.find(id)] = true;
                 return true;
               });
      std::vector<uint64_t> others;
      for (size_t i = 0; i < passes.size(); ++i)
        (passes[i] ? passing : others).push_back(left->ids[i]);
      if (others.size() < passes.size()) left = std::make_shared<const IdList>(std::move(others));
      return true;
    });
    return std::make_shared<const IdList>(std::move(passing));
  }

  Execution& execution_;
  Side asked_;
  SharedIds candidates_;
  size_t memory_;                              // for each ever
  bool is_searched_ = candidates_ != nullptr;  // the records asked about are found by their IDs
  bool has_tried_candidates_ = false;
  std::optional<uint64_t> asked_rows_;
  std::map<const Ever*, Passing> passing_;
  int64_t latest_step_ = 0;
  std::shared_ptr<const Predicate> latest_;
};

}  // namespace

std::unique_ptr<EverSettler> ever_settler(Execution& execution,
                                          std::optional<std::span<const uint64_t>> ids) {
  const Query& query = execution.query();
  return std::make_unique<Settler>(
      execution, Side{query.steps, query.keys, execution.condition()},
      ids ? std::make_shared<const IdList>(std::vector(ids->begin(), ids->end())) : nullptr);
}

}  // namespace riffle
