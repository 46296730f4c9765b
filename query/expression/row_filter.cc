#include "query/expression/row_filter.h"

#include <algorithm>

#include "query/expression/leaf_tests.h"

namespace riffle {
namespace {

bool is_leaf(const Predicate& predicate) { return predicate.operands.empty(); }

// Of a comparison.
FieldList fields_of(const Predicate& leaf) {
  FieldList fields;
  leaf.column.add_fields(fields);
  if (leaf.kind == Predicate::Kind::compare) leaf.other.add_fields(fields);
  return fields;
}

// Those in which two values from these intervals can stand.
unsigned relations_between(const Interval& a, const Interval& b) {
  if (a.empty() || b.empty()) return 0;
  return (a.low < b.high ? Predicate::kLess : 0) | (a.high > b.low ? Predicate::kGreater : 0) |
         (a.low <= b.high && b.low <= a.high ? Predicate::kEqual : 0);
}

}  // namespace

RowFilter::RowFilter(std::shared_ptr<const Predicate> predicate, const KeyedSchema& schema,
                     const CatalogEntry& step)
    : predicate_(std::move(predicate)),
      schema_(&schema),
      step_(&step),
      reach_(reach_of(*predicate_, schema.key)) {
  find_fields(*predicate_);
}

// Threads may overwrite each other's news, which does no harm.
void RowFilter::note_blocks(size_t matching, size_t all) const {
  const int64_t gain = 4 * static_cast<int64_t>(matching) - static_cast<int64_t>(all);
  *credit_ = std::clamp<int64_t>(*credit_ + gain, 0, kMostCredit);
}

RowFilter::Reach RowFilter::reach_of(const Predicate& predicate, size_t field) const {
  if (predicate.kind == Predicate::Kind::all_of) {
    Reach all{{}, true};
    for (const Predicate& operand : predicate.operands) {
      const Reach reach = reach_of(operand, field);
      all = {all.keys.intersect(reach.keys), all.exact && reach.exact};
    }
    return all.keys.empty() ? Reach{KeyRange::none(), true} : all;
  }
  if (predicate.kind == Predicate::Kind::any_of) {
    Reach any{KeyRange::none(), true};
    for (const Predicate& operand : predicate.operands) {
      const Reach reach = reach_of(operand, field);
      if (reach.keys.empty()) continue;
      any.exact = any.exact && reach.exact && (any.keys.empty() || any.keys.overlaps(reach.keys));
      any.keys.include(reach.keys);
    }
    return any;
  }
  if (predicate.set || predicate.ever) return {{}, predicate.kind == Predicate::Kind::ever};
  // It then has the same outcome throughout the step.
  if (fields_of(predicate).empty()) {
    uint8_t holds = 0;
    test_leaf(predicate, {nullptr, step_}, 0, 1, &holds);
    return {(holds != 0) != predicate.negated ? KeyRange() : KeyRange::none(), true};
  }
  const bool on_field =
      predicate.kind == Predicate::Kind::in_range && predicate.column.is_field(field);
  if (!on_field) return {{}, false};
  if (!predicate.negated) return {predicate.keys, true};
  // NaN comes last, so "not x <= 2" is one range too. It is how SQL's x > 2 arrives.
  const KeyRange denied = predicate.keys;
  const KeyRange numbers = comparable_keys(predicate.column.type);
  const bool leaves_the_top = !is_integer(predicate.column.type) && !denied.empty() &&
                              denied.low == numbers.low && numbers.covers(denied);
  return {leaves_the_top ? KeyRange{denied.high + 1} : KeyRange(), false};
}

void RowFilter::find_fields(const Predicate& predicate) {
  for (const Predicate& operand : predicate.operands) find_fields(operand);
  if (!is_leaf(predicate) || predicate.kind == Predicate::Kind::ever) return;
  if (predicate.kind == Predicate::Kind::member) {
    if (const auto field = predicate.set->field()) add_field(fields_, *field);
    return;
  }
  for (const size_t field : fields_of(predicate)) {
    add_field(fields_, field);
    if (has_zone_map(*schema_, field)) add_field(zone_fields_, field);
  }
}

Interval RowFilter::bounds_of(const Column& column, ZoneOf zone_of) const {
  const auto of_input = [&](uint32_t input, riffle_type type) {
    if (input < Column::kStep) return Interval::of_zone(type, zone_of(input));
    return Interval::of_zone(type, scan_zone(type, value_in_step(input, *step_), 1));
  };
  return column.formula ? column.formula->bounds(of_input) : of_input(column.input, column.type);
}

bool RowFilter::may_match(BlockRange blocks, ZoneOf zone_of) const {
  return may_match(*predicate_, blocks, zone_of);
}

bool RowFilter::may_match(const Predicate& predicate, BlockRange blocks, ZoneOf zone_of) const {
  if (!is_leaf(predicate)) {
    const auto may = [&](const Predicate& operand) { return may_match(operand, blocks, zone_of); };
    const std::vector<Predicate>& operands = predicate.operands;
    return predicate.kind == Predicate::Kind::all_of
               ? std::all_of(operands.begin(), operands.end(), may)
               : std::any_of(operands.begin(), operands.end(), may);
  }
  if (predicate.kind == Predicate::Kind::member)
    return predicate.negated || predicate.set->may_be_in(blocks);
  if (predicate.kind == Predicate::Kind::ever || predicate.kind == Predicate::Kind::equals)
    return true;
  if (predicate.kind == Predicate::Kind::in_range && predicate.column.is_field()) {
    const Zone zone = zone_of(predicate.column.input);
    return predicate.negated ? zone.has_nan || !predicate.keys.covers(zone.keys)
                             : predicate.keys.overlaps(zone.keys);
  }

  Interval left = bounds_of(predicate.column, zone_of);
  if (predicate.kind == Predicate::Kind::in_range) {
    // Integers that fit no one type are rounded before their keys are taken.
    if (predicate.column.type == RIFFLE_F64) {
      left.low = static_cast<double>(left.low);
      left.high = static_cast<double>(left.high);
    }
    const Interval wanted = Interval::of_zone(predicate.column.type, {predicate.keys, false});
    return predicate.negated ? left.has_nan || !left.lies_within(wanted.low, wanted.high)
                             : (relations_between(left, wanted) & Predicate::kEqual) != 0;
  }
  const Interval right = bounds_of(predicate.other, zone_of);
  const unsigned possible = relations_between(left, right);
  return predicate.negated ? left.has_nan || right.has_nan || (possible & ~predicate.relations) != 0
                           : (possible & predicate.relations) != 0;
}

void RowFilter::evaluate(const Predicate& predicate, const TileRows& rows, uint8_t* mask) const {
  const size_t count = rows.count;
  if (!is_leaf(predicate)) {
    const bool all = predicate.kind == Predicate::Kind::all_of;
    std::array<uint8_t, TileRows::kMost> next;
    evaluate(predicate.operands.front(), rows, mask);
    for (const Predicate& operand : std::span(predicate.operands).subspan(1)) {
      const bool undecided = std::memchr(mask, all ? 1 : 0, count) != nullptr;
      if (!undecided) return;
      evaluate(operand, rows, next.data());
      for (size_t row = 0; row < count; ++row) {
        mask[row] = all ? mask[row] & next[row] : mask[row] | next[row];
      }
    }
    return;
  }

  if (predicate.kind == Predicate::Kind::ever)
    return static_cast<void>(std::fill_n(mask, count, 1));
  predicate.kind == Predicate::Kind::member
      ? predicate.set->test(rows, mask)
      : test_leaf(predicate, {&rows.tile, step_}, rows.first, count, mask);
  if (!predicate.negated) return;
  for (size_t row = 0; row < count; ++row) mask[row] ^= 1;
}

void RowFilter::apply(Tile& tile, Target block) const {
  tile.keep_if([&](uint8_t* mask) {
    for (size_t first = 0; first < tile.size(); first += TileRows::kMost) {
      const size_t count = std::min(TileRows::kMost, tile.size() - first);
      evaluate(*predicate_, {tile, step_->id.step, block, first, count}, mask + first);
    }
  });
}

}  // namespace riffle
