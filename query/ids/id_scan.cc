#include "query/ids/id_scan.h"

#include <cmath>

#include "libindex/id_hash.h"
#include "libindex/record_storage.h"
#include "query/ids/id_probe.h"

namespace riffle {
namespace {

class RecordsWithIds final : public RecordSet {
 public:
  RecordsWithIds(size_t field, std::shared_ptr<const IdList> list,
                 std::optional<std::vector<Target>> blocks)
      : field_(field), list_(std::move(list)), blocks_(std::move(blocks)) {}

  std::optional<size_t> field() const override { return field_; }

  bool may_be_in(BlockRange blocks) const override {
    return !blocks_ || blocks.contains_any(*blocks_, std::identity());
  }

  void test(const TileRows& rows, uint8_t* mask) const override {
    std::array<uint64_t, TileRows::kMost> ids;
    extract_ids(rows.tile.values(field_).from(rows.first), rows.count, ids.data());
    list_->set.test({ids.data(), rows.count}, mask);
  }

 private:
  size_t field_;
  std::shared_ptr<const IdList> list_;
  std::optional<std::vector<Target>> blocks_;  // that hold them all, if those are known
};

bool is_worth_probing(StepReader& step, size_t ids, const Selection& among) {
  // About what the index takes for a record, and what the blocks of it that one ID leads to take.
  constexpr double kEntryBytes = 3;
  constexpr double kBytesForId = 16 * kKiB;
  // A damaged index would lose records that a scan finds.
  if (step.execution().query().skip_damaged || among.keys.empty()) return false;
  const auto records = static_cast<double>(step.entry().records + 1);
  const double cost = std::min(records * kEntryBytes, static_cast<double>(ids) * kBytesForId);
  // Planning the scan would itself read about as much.
  if (cost < records / 8) return true;
  const double in_block = static_cast<double>(ids * rows_in_block(step.manifest())) / records;
  return cost < static_cast<double>(cost_of_scan(step, among).bytes) * std::exp(-in_block);
}

FieldList id_field_of(const StepReader& step) { return {static_cast<uint32_t>(*step.schema().id)}; }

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

ScanCost cost_of_scan(StepReader& step, const Selection& selection) {
  const FieldList id = id_field_of(step);
  FieldList fields = selection.filter ? selection.filter->fields() : id;
  add_field(fields, id.front());
  ScanCost cost;
  for (ScanPlanner planner = plan_scan(step, selection, id); !planner.done();) {
    const ReadPlan plan = planner.next(kNoLimit);
    cost.rows += plan.rows;
    for (const Piece& piece : plan.pieces) {
      cost.bytes += piece.index->bytes(piece.blocks, groups_of(*piece.run.run, fields));
    }
  }
  return cost;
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
                                                  std::shared_ptr<const IdList> list,
                                                  const Selection* among) {
  std::optional<std::vector<Target>> blocks;
  if (list->ids.empty() || (among != nullptr && is_worth_probing(step, list->ids.size(), *among))) {
    blocks = probe_ids(step, list->ids);
  }
  return std::make_shared<RecordsWithIds>(*step.schema().id, std::move(list), std::move(blocks));
}

}  // namespace riffle
