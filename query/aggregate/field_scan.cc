#include "query/aggregate/field_scan.h"

#include "query/scan/cells.h"

namespace riffle {
namespace {

// Counts the keys in `range` from the runs that hold each key of a step once.
class IndexCounter {
 public:
  IndexCounter(StepReader& step, KeyRange range, std::span<const Key> cuts, uint64_t* counts)
      : step_(step), range_(range), cuts_(cuts), counts_(counts) {}

  void add(RunRef run) {
    if (add_whole(run->keys, run->count)) return;
    const auto index = step_.index(run);
    const BlockSpan blocks = index->overlapping(range_);
    for (size_t block = blocks.begin; block < blocks.end; ++block) {
      if (add_whole(index->keys(block), run->rows_in(block))) continue;
      const auto keys = step_.block_keys(run, *index, block);
      const std::span inside(std::ranges::lower_bound(*keys, range_.low),
                             std::ranges::upper_bound(*keys, range_.high));
      split_by_cell(cuts_, inside, [&](size_t cell, auto some) { counts_[cell] += some.size(); });
    }
  }

 private:
  bool add_whole(KeyRange keys, uint64_t count) {
    const size_t cell = cell_of(cuts_, keys.low);
    if (!range_.intersect(keys_of_cell(cuts_, cell)).covers(keys)) return false;
    counts_[cell] += count;
    return true;
  }

  StepReader& step_;
  KeyRange range_;
  std::span<const Key> cuts_;
  uint64_t* counts_;
};

void count_from_indexes(StepReader& step, KeyRange range, std::span<const Key> cuts,
                        CellTotals<uint64_t>& counts) {
  std::vector<RunRef> runs;
  step.for_each_run({RunKind::pointer, RunKind::owned, RunKind::unrouted}, range,
                    [&](RunRef run) { runs.push_back(run); });
  step.dataset().for_each_task(runs.size(), [&](size_t run, size_t thread) {
    IndexCounter(step, range, cuts, counts.of_thread(thread)).add(runs[run]);
  });
}

// Of all of a step's records, unless a zone reaches across an end of `eligible`.
std::optional<KeyRange> extremes_of_zones(StepReader& step, size_t field, KeyRange eligible) {
  std::optional<KeyRange> extremes = KeyRange::none();
  step.for_each_run({RunKind::source, RunKind::owned, RunKind::unrouted}, {}, [&](RunRef run) {
    if (!extremes) return;
    const auto map = step.zone_map(run, field);
    for (size_t zone = 0; extremes && zone < zone_count(*run.run); ++zone) {
      const KeyRange keys = map->get(zone).keys;
      if (!eligible.overlaps(keys)) continue;
      extremes->include(keys);
      if (!eligible.covers(keys)) extremes.reset();
    }
  });
  return extremes;
}

}  // namespace

void scan_field(StepReader& step, const Selection& selection, const Field& field,
                FunctionRef<void(const BlockMatches&, std::span<const Key>)> visit) {
  const size_t size = step.schema().record_size();
  std::vector<std::vector<Key>> per_thread(step.dataset().memory().threads);
  scan_records(step, selection, [&](const BlockMatches& block) {
    const size_t count = block.records.size() / size;
    if (per_thread[block.thread].size() < count) per_thread[block.thread].resize(count);
    Key* keys = per_thread[block.thread].data();
    extract_keys(field, block.records, size, keys);
    visit(block, {keys, count});
  });
}

std::vector<uint64_t> count_cells(StepReader& step, const Selection& selection, size_t field,
                                  std::span<const Key> cuts) {
  CellTotals<uint64_t> totals(cuts, step.dataset().memory().threads);
  const bool is_key = field == step.schema().key;
  const auto count = [&](const BlockMatches& block, std::span<const Key> keys) {
    uint64_t* counts = totals.of_thread(block.thread);
    if (is_key) {
      split_by_cell(cuts, keys, [&](size_t cell, auto some) { counts[cell] += some.size(); });
    } else {
      for (const Key key : keys) ++counts[cell_of(cuts, key)];
    }
  };
  if (!is_key || !indexes_suffice(step, selection)) {
    scan_field(step, selection, step.schema().fields()[field], count);
  } else if (!selection.keys.empty()) {
    count_from_indexes(step, selection.keys, cuts, totals);
  }
  return std::move(totals).sum();
}

KeyRange field_extremes(StepReader& step, const Selection& selection, size_t field,
                        KeyRange eligible) {
  const bool is_key = field == step.schema().key;
  if (is_key && indexes_suffice(step, selection)) {
    const KeyRange keys = selection.keys.intersect(eligible);
    if (keys.empty() || count_keys(step, keys) == 0) return KeyRange::none();
    return {key_at_rank(step, keys, 0), key_at_rank(step, keys, 0, Direction::descending)};
  }
  if (indexes_suffice(step, selection) && selection.keys == KeyRange()) {
    if (const auto extremes = extremes_of_zones(step, field, eligible)) return *extremes;
  }

  std::vector<KeyRange> per_thread(step.dataset().memory().threads, KeyRange::none());
  scan_field(step, selection, step.schema().fields()[field],
             [&](const BlockMatches& block, std::span<const Key> keys) {
               KeyRange found = KeyRange::none();
               for (const Key key : keys) {
                 if (eligible.contains(key)) found.include({key, key});
               }
               per_thread[block.thread].include(found);
             });
  KeyRange extremes = KeyRange::none();
  for (const KeyRange& found : per_thread) extremes.include(found);
  return extremes;
}

}  // namespace riffle
