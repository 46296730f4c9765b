#include "query/ids/id_scan.h"

#include <cmath>

#include "libindex/id_hash.h"
#include "query/ids/id_probe.h"
#include "query/scan/planner.h"

namespace riffle {
namespace {

// `Ids` is an IdSet or an IdFilter.
template <typename Ids>
class RecordsWithIds final : public RecordSet {
 public:
  RecordsWithIds(size_t field, std::shared_ptr<const Ids> ids,
                 std::optional<std::vector<Target>> blocks = {})
      : field_(field), ids_(std::move(ids)), blocks_(std::move(blocks)) {}

  std::optional<size_t> field() const override { return field_; }

  bool may_be_in(BlockRange blocks) const override {
    return !blocks_ || blocks.contains_any(*blocks_, std::identity());
  }

  void test(const TileRows& rows, uint8_t* mask) const override {
    std::array<uint64_t, TileRows::kMost> ids;
    extract_ids(rows.tile.values(field_).from(rows.first), rows.count, ids.data());
    ids_->test({ids.data(), rows.count}, mask);
  }

 private:
  size_t field_;
  std::shared_ptr<const Ids> ids_;
  std::optional<std::vector<Target>> blocks_;  // that hold them all, if those are known
};

FieldList id_field_of(const StepReader& step) { return {static_cast<uint32_t>(*step.schema().id)}; }

std::shared_ptr<const IdSet> set_of(const std::shared_ptr<const IdList>& list) {
  return {list, &list->set};
}

// Nothing if a scan costs less, or if the index is damaged and a scan may yet find the records.
std::optional<std::vector<Target>> blocks_with(StepReader& step, const IdList& list,
                                               const Selection& among) {
  if (!list.ids.empty() && !chooses_id_index(step, among, id_field_of(step), list.ids.size()))
    return std::nullopt;
  return probe_ids(step, list.ids);
}

}  // namespace

void drop_repeats(std::vector<uint64_t>& ids) {
  std::vector<bool> is_last(ids.size());
  const IdSet set(ids);
  for (size_t i = 0; i < ids.size(); ++i) is_last[i] = set.find(ids[i]) == i;
  size_t kept = 0;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (is_last[i]) ids[kept++] = ids[i];
  }
  ids.resize(kept);
}

bool scan_ids(StepReader& step, const Selection& selection,
              FunctionRef<bool(const BlockMatches&, std::span<const uint64_t>)> visit) {
  constexpr uint64_t kRowsBetweenChecks = 1 << 20;
  std::vector<std::vector<uint64_t>> per_thread(step.dataset().memory().threads);
  std::mutex mutex;
  bool goes_on = true;
  for (ScanPlanner planner = plan_scan(step, selection, id_field_of(step));
       goes_on && !planner.done();) {
    read_plan(planner, planner.next(kRowsBetweenChecks), [&](const BlockMatches& block) {
      std::vector<uint64_t>& ids = per_thread[block.thread];
      ids.resize(block.tile.size());
      extract_ids(block.tile.values(*step.schema().id), ids.size(), ids.data());
      const std::lock_guard lock(mutex);
      goes_on = goes_on && visit(block, ids);
    });
  }
  return goes_on;
}

std::shared_ptr<const RecordSet> records_with_ids(StepReader& step,
                                                  const std::shared_ptr<const IdList>& list,
                                                  const Selection* among) {
  return std::make_shared<RecordsWithIds<IdSet>>(
      *step.schema().id, set_of(list),
      among != nullptr || list->ids.empty()
          ? blocks_with(step, *list, among != nullptr ? *among : Selection())
          : std::nullopt);
}

Selection selection_with_ids(StepReader& step, const Selection& among,
                             const std::shared_ptr<const IdList>& list) {
  Selection selection =
      among.passing(step, Predicate::of_set(records_with_ids(step, list, nullptr)));
  if (auto blocks = blocks_with(step, *list, selection)) {
    selection.blocks = std::make_shared<const std::vector<Target>>(std::move(*blocks));
  }
  return selection;
}

Selection selection_with_ids(StepReader& step, const Selection& among,
                             std::shared_ptr<const IdFilter> filter) {
  return among.passing(step, Predicate::of_set(std::make_shared<RecordsWithIds<IdFilter>>(
                                 *step.schema().id, std::move(filter))));
}

}  // namespace riffle
