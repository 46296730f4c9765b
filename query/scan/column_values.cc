#include "query/scan/column_values.h"

#include "query/scan/planner.h"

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
  const auto is_open = [&](uint32_t log) {
    return manifest.logs[log].records_within({}) > 0 && !(logs && settle(logs->get(log)));
  };
  const auto look_into = [&](std::span<const RunRef> runs) {
    for (const RunRef& run : runs) {
      if (!settled || (!run->bounds.empty() && settle(run_bound(step.schema(), *run.run, field))))
        continue;
      const auto map = step.zone_map(run, field);
      for (size_t zone = 0; settled && zone < zone_count(*run.run); ++zone)
        settled = settle(map->get(zone));
    }
  };
  for_each_runs(
      step, logs_where(manifest, is_open), [](const Run& run) { return holds_records(run.kind); },
      look_into);
  return settled ? std::optional(extremes) : std::nullopt;
}

// Of an input of an expression, over the query's steps.
Zone zone_of_input(Execution& execution, uint32_t input, riffle_type type) {
  Zone zone;
  for (const CatalogEntry& entry : execution.query().steps) {
    if (input >= Column::kStep) {
      zone.include(scan_zone(type, value_in_step(input, entry), 1));
    } else if (const auto step = StepReader::open(execution, entry)) {
      std::optional<KeyRange> keys;
      step->attempt({Part::kWhole, Part::kSideFrames}, 0, [&] {
        keys = input == step->schema().key ? step->manifest().keys()
                                           : extremes_of_zones(*step, input, KeyRange());
      });
      zone.include({keys.value_or(KeyRange()), false});
    }
  }
  return zone.keys.empty() ? Zone{KeyRange(), false} : zone;
}

}  // namespace

FieldList fields_of(std::initializer_list<const Column*> columns) {
  FieldList fields;
  for (const Column* column : columns) {
    if (column != nullptr) column->add_fields(fields);
  }
  return fields;
}

StridedValues ColumnValues::values(const BlockMatches& block) {
  std::vector<uint64_t>& room = per_thread_[block.thread].values;
  const size_t count = block.tile.size();
  if (!column_->is_field() && room.size() < count) room.resize(count);
  return StridedValues::column(
      TileInputs{&block.tile, step_}.values(*column_, 0, count, room.data()),
      type_size(column_->type));
}

std::span<Key> ColumnValues::keys(const BlockMatches& block) {
  std::vector<Key>& keys = per_thread_[block.thread].keys;
  const size_t count = block.tile.size();
  if (keys.size() < count) keys.resize(count);
  extract_keys(column_->type, values(block).first, count, keys.data());
  return std::span(keys).first(count);
}

std::optional<KeyRange> extremes_unread(StepReader& step, const Selection& selection,
                                        const Column& column, KeyRange eligible) {
  if (const auto range = answering_index(step, selection, column, nullptr, 2)) {
    const FieldRange some{range->field, range->keys.intersect(eligible)};
    if (some.keys.empty() || count_keys(step, some) == 0) return KeyRange::none();
    return KeyRange{key_at_rank(step, some, 0), key_at_rank(step, some, 0, Direction::descending)};
  }
  // Zones also hold what damage has lost.
  const bool is_whole_step = selection.is_key_range() && selection.keys == KeyRange() &&
                             !step.execution().query().skip_damaged;
  return column.is_field() && is_whole_step ? extremes_of_zones(step, column.input, eligible)
                                            : std::nullopt;
}

KeyRange possible_keys(const StepReader& step, const Selection& selection, const Column& column) {
  const KeyRange numbers = comparable_keys(column.type);
  if (step.manifest().index_of(column.input) != nullptr) {
    return sorted_keys(step.manifest(), column.input).intersect(numbers);
  }
  if (!column.is_field(step.schema().key)) return numbers;
  return step.manifest().keys().intersect(selection.keys).intersect(numbers);
}

Column with_exact_type(Execution& execution, const Column& column) {
  if (!column.formula || !column.formula->is_integer()) return column;
  Column typed = column.with_type_for(column.formula->bounds());
  if (typed.type == RIFFLE_I64) return typed;
  std::map<uint32_t, Interval> known;
  return column.with_type_for(column.formula->bounds([&](uint32_t input, riffle_type type) {
    const auto [place, is_new] = known.try_emplace(input);
    if (is_new) place->second = Interval::of_zone(type, zone_of_input(execution, input, type));
    return place->second;
  }));
}

}  // namespace riffle
