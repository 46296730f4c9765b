#include "query/aggregate/field_scan.h"

#include "query/scan/cells.h"

namespace riffle {
namespace {

// Of all of a step's records, unless a zone reaches across an end of `eligible`.
std::optional<KeyRange> extremes_of_zones(StepReader& step, size_t field, KeyRange eligible) {
  KeyRange extremes = KeyRange::none();
  // False if the zone must be looked into.
  const auto settle = [&](const Zone& zone) {
    if (eligible.covers(zone.keys)) extremes.include(zone.keys);
    return eligible.covers(zone.keys) || !eligible.overlaps(zone.keys);
  };
  const Manifest& manifest = step.manifest();
  const auto logs = manifest.has_bounds
                        ? step.dataset().log_bounds(manifest, field, step.execution().io())
                        : nullptr;
  bool settled = true;
  step.for_each_run(
      {RunKind::source, RunKind::owned, RunKind::unrouted}, {},
      [&](RunRef run) {
        if (!settled || (!run->bounds.empty() && settle(run_bound(step.schema(), *run.run, field))))
          return;
        const auto map = step.zone_map(run, field);
        for (size_t zone = 0; settled && zone < zone_count(*run.run); ++zone)
          settled = settle(map->get(zone));
      },
      [&](uint32_t log) { return settled && !(logs && settle(logs->get(log))); });
  return settled ? std::optional(extremes) : std::nullopt;
}

}  // namespace

std::span<const Key> TileKeys::of(const BlockMatches& block) {
  std::vector<Key>& keys = per_thread_[block.thread];
  const size_t count = block.tile.size();
  if (keys.size() < count) keys.resize(count);
  extract_keys(type_, block.tile.values(field_).first, count, keys.data());
  return std::span(keys).first(count);
}

void scan_field(StepReader& step, const Selection& selection, size_t field,
                FunctionRef<void(const BlockMatches&, std::span<const Key>)> visit) {
  TileKeys keys(step, field);
  scan_records(step, selection, {static_cast<uint32_t>(field)},
               [&](const BlockMatches& block) { visit(block, keys.of(block)); });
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
  scan_field(step, selection, field, [&](const BlockMatches& block, std::span<const Key> keys) {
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
