#include "query/scan/planner.h"

#include <cmath>

#include "libindex/record_storage.h"
#include "query/scan/scan_planner.h"

namespace riffle {
namespace {

// Measured from the page cache, where a scan is at its best. bench/driver/planning.py checks them.
constexpr double kReadCost = 8 * kKiB;
constexpr double kRowCost = 16;        // decoding and testing a value
constexpr double kZoneCost = 200;      // judging a block by its zones
constexpr double kEntryCost = 100;     // following an entry of a further index
constexpr double kSortedKeyCost = 16;  // reading and decoding an entry of any index
constexpr double kLookUpCost = 120;    // of a fingerprint in one run
// Going through a further index's block indexes, for each record of the step.
constexpr double kBlockIndexCost = 0.25;
constexpr double kIndexBlockRows = 256;

template <typename Number>
double real(Number number) {
  return static_cast<double>(number);
}

// What it takes to read a selection's records without a further index or the ID index.
class ScanEstimate {
 public:
  // It reads the fields that the filter tests, or without one `fields`.
  ScanEstimate(StepReader& step, const Selection& selection, const FieldList& fields)
      : step_(step),
        selection_(selection),
        records_(real(step.entry().records)),
        block_rows_(real(rows_in_block(step.manifest()))),
        row_cost_(kRowCost + stored_size(step.manifest(),
                                         selection.filter ? selection.filter->fields() : fields)),
        rows_(records_) {
    if (selection.keys == KeyRange()) return;
    const CountBounds bounds = bound_keys(step, {step.schema().key, selection.keys});
    rows_ = real(bounds.least + bounds.most) / 2;
  }

  double cost() const { return rows_ * row_cost_ + blocks() * (has_zones() ? kZoneCost : 0); }
  // With columns, a block that has one of so many matches is read again, for the untested fields.
  double cost_of_second_reads(double records, const FieldList& fields) const {
    const auto is_untested = [&](size_t field) {
      return std::ranges::count(selection_.filter->fields(), field) == 0;
    };
    const bool has_any =
        layout_of(step_.manifest()) == Layout::columns && std::ranges::any_of(fields, is_untested);
    return has_any ? share_with(records) * blocks() * kReadCost : 0;
  }
  double blocks_in_step() const { return records_ / block_rows_ + 1; }

  // The cost with an index, whose look-up names the blocks of so many records, spread at random. If
  // the look-up is dear, it first finds out what the zones of fields other than its own would
  // spare.
  double cost_with(double look_up, double records, std::optional<size_t> field = {}) {
    if (look_up > blocks() * kZoneCost && has_zones(field) && !std::exchange(is_exact_, true)) {
      rows_ = real(rows_to_scan(step_, selection_));
    }
    const double share = share_with(records);
    return look_up + share * (rows_ * row_cost_ + (1 - share) * blocks() * kReadCost);
  }

 private:
  double blocks() const { return rows_ / block_rows_; }
  // Of the blocks, those that hold one of so many records.
  double share_with(double records) const { return -std::expm1(-records / blocks_in_step()); }
  bool has_zones(std::optional<size_t> besides = {}) const {
    return selection_.filter && std::ranges::any_of(selection_.filter->zone_fields(),
                                                    [=](size_t field) { return field != besides; });
  }

  StepReader& step_;
  const Selection& selection_;
  double records_;
  double block_rows_;
  double row_cost_;
  double rows_;
  bool is_exact_ = false;
};

// A look-up reads a block of each of its owner's runs. One log stands for all.
double runs_of_an_owner(StepReader& step, RunKind kind, size_t field) {
  const Manifest& manifest = step.manifest();
  const FieldIndex* index = manifest.index_of(field);
  for (uint32_t log = 0; log < manifest.logs.size(); ++log) {
    if ((kind == RunKind::index ? index->logs[log] : manifest.logs[log].of(kind)).count == 0)
      continue;
    double runs = 1;
    step.attempt({log}, 0, [&] {
      runs = real(std::ranges::count_if(*step.open_log(log)->runs, [=](const Run& run) {
        return run.kind == kind && run.field == field;
      }));
    });
    return runs;
  }
  return 1;
}

std::string name_of_index(const StepReader& step, size_t field) {
  if (field == step.schema().key) return "key";
  return concat("index of ", step.schema().fields()[field].name);
}

std::string plain_way(const Selection& selection) {
  return selection.keys == KeyRange() ? "scan" : "key";
}

// Chooses between an index and the plain way, and notes why. `finds` says what the index is asked.
bool prefers_index(StepReader& step, const Selection& selection, const std::string& index,
                   double index_cost, double plain_cost, FunctionRef<std::string()> finds) {
  const bool is_forced = step.dataset().plan() == PlanChoice::index;
  const bool prefers = is_forced || index_cost < plain_cost;
  step.execution().note_way(step.entry().id.step, prefers ? index : plain_way(selection), [&] {
    const double percent = std::ceil(1000 * index_cost / (plain_cost + 1)) / 10;
    return concat(is_forced ? "the option plan says so; " : "", "for ", finds(), ", the ", index,
                  " costs an estimated ", percent, "% of ",
                  selection.keys == KeyRange() ? "a scan" : "going by the key");
  });
  return prefers;
}

void note_plain_way(StepReader& step, const Selection& selection, const char* reason) {
  step.execution().note_way(step.entry().id.step, plain_way(selection),
                            [=] { return std::string(reason); });
}

double estimate_matches(StepReader& step, FieldRange range, double blocks) {
  const CountBounds bounds = bound_keys(step, range);
  const bool is_vague =
      real(bounds.most - bounds.least) > blocks / 4 && real(bounds.least) < 4 * blocks;
  return is_vague ? real(count_keys(step, range)) : real(bounds.least + bounds.most) / 2;
}

}  // namespace

std::optional<FieldRange> choose_index(StepReader& step, const Selection& selection,
                                       const FieldList& fields) {
  if (selection.blocks || selection.keys.empty()) return std::nullopt;
  std::vector<FieldRange> ranges;
  for (const FieldIndex& index : step.manifest().indexes) {
    const KeyRange keys = selection.filter ? selection.filter->reach(index.field).keys : KeyRange();
    if (keys != KeyRange()) ranges.push_back({index.field, keys});
  }
  const PlanChoice choice = step.dataset().plan();
  if (ranges.empty() || choice == PlanChoice::scan) {
    note_plain_way(step, selection,
                   choice == PlanChoice::scan ? "the option plan says so"
                   : selection.filter ? "the condition bounds no field that has a further index"
                   : selection.keys == KeyRange() ? "every record is needed"
                                                  : "every record in its range is needed");
    return std::nullopt;
  }

  ScanEstimate scan(step, selection, fields);
  const double opening = real(step.entry().records) * kBlockIndexCost;
  if (choice == PlanChoice::automatic && scan.cost() < opening) {
    note_plain_way(step, selection,
                   "its range costs less to read than a further index does to ask");
    return std::nullopt;
  }
  FieldRange best = ranges.front();
  double matches = std::numeric_limits<double>::infinity();
  for (const FieldRange& range : ranges) {
    const double estimate = estimate_matches(step, range, scan.blocks_in_step());
    if (estimate < matches) std::tie(best, matches) = std::pair(range, estimate);
  }
  const double passes = std::ceil(std::min(matches, scan.blocks_in_step()) /
                                  real(TargetSet::capacity(step.dataset().memory().targets)));
  const double cost = scan.cost_with(passes * matches * kEntryCost, matches, best.field);
  const auto finds = [&] {
    return concat("about ", std::llround(matches), " of ", step.entry().records, " records");
  };
  const double plain_cost = scan.cost() + scan.cost_of_second_reads(matches, fields);
  if (prefers_index(step, selection, name_of_index(step, best.field), cost, plain_cost, finds))
    return best;
  return std::nullopt;
}

IdCosts id_costs(StepReader& step, const Selection& among, const FieldList& fields, size_t ids) {
  ScanEstimate scan(step, among, fields);
  const double records = real(step.entry().records);
  // It is not worth a read to know more about an index that is sure to be chosen.
  const bool are_few = real(ids) * kPointerBlockRows * 16 < records;
  const double probes =
      real(ids) * (are_few ? 1 : runs_of_an_owner(step, RunKind::id, *step.schema().id));
  const double look_up =
      -std::expm1(-probes * kPointerBlockRows / (records + 1)) * records * kSortedKeyCost +
      probes * kLookUpCost;
  const double by_index = scan.cost_with(look_up, real(ids));
  return {by_index, scan.cost()};
}

bool chooses_id_index(StepReader& step, const Selection& among, const FieldList& fields,
                      size_t ids) {
  if (among.keys.empty()) return false;
  if (step.dataset().plan() == PlanChoice::scan) {
    note_plain_way(step, among, "the option plan says so");
    return false;
  }
  const IdCosts costs = id_costs(step, among, fields, ids);
  return prefers_index(step, among, "ID index", costs.by_index, costs.by_scan,
                       [&] { return concat(ids, ids == 1 ? " ID" : " IDs"); });
}

std::optional<FieldRange> answering_index(StepReader& step, const Selection& selection,
                                          const Column& column, const Column* weight, size_t cuts) {
  // Where damage is skipped an index cannot answer, as it also counts what has been lost.
  if (!column.is_field() || step.execution().query().skip_damaged ||
      (weight != nullptr && step.manifest().weight != weight->input)) {
    return std::nullopt;
  }
  const size_t field = column.input;
  const bool is_key = field == step.schema().key;
  if (!is_key &&
      (step.manifest().index_of(field) == nullptr || step.dataset().plan() == PlanChoice::scan)) {
    return std::nullopt;
  }
  const std::optional<FieldRange> range = selection.as_range_of(step, field);
  if (!range) return std::nullopt;
  const std::string way = name_of_index(step, field);
  if (is_key) {
    step.execution().note_way(step.entry().id.step, way + " alone",
                              [] { return std::string("its index holds the answer"); });
    return range;
  }

  FieldList fields{column.input};
  if (weight != nullptr) weight->add_fields(fields);
  const double records = real(step.entry().records);
  const double blocks = std::min(real(cuts) * runs_of_an_owner(step, RunKind::index, field),
                                 records / kIndexBlockRows);
  const double cost =
      records * kBlockIndexCost + blocks * (kReadCost + kIndexBlockRows * kSortedKeyCost);
  const bool prefers = prefers_index(
      step, selection, way + " alone", cost, ScanEstimate(step, selection, fields).cost(),
      [&] { return std::string("totals over ranges of its values"); });
  return prefers ? range : std::nullopt;
}

uint64_t rows_to_scan(StepReader& step, const Selection& selection) {
  uint64_t rows = 0;
  for (ScanPlanner planner(step, selection, {}); !planner.done();)
    rows += planner.next(kNoLimit).rows;
  return rows;
}

}  // namespace riffle
