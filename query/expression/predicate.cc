#include "query/expression/predicate.h"

#include <cmath>

#include "formats/schema/bounds.h"

namespace riffle {
namespace {

constexpr unsigned kLess = Predicate::kLess;
constexpr unsigned kEqual = Predicate::kEqual;
constexpr unsigned kGreater = Predicate::kGreater;

// From the keys that are at least some number, and those that are at most that.
KeyRange keys_where(riffle_type type, unsigned relations, KeyRange at_least, KeyRange at_most) {
  const KeyRange all = comparable_keys(type);
  switch (relations) {
    case kLess | kEqual:
      return at_most;
    case kGreater | kEqual:
      return at_least;
    case kLess:
      if (at_least.empty()) return all;
      return at_least == all ? KeyRange::none() : KeyRange{all.low, at_least.low - 1};
    case kGreater:
      if (at_most.empty()) return all;
      return at_most == all ? KeyRange::none() : KeyRange{at_most.high + 1, all.high};
    default:
      return at_least.overlaps(at_most) ? at_least.intersect(at_most) : KeyRange::none();
  }
}

KeyRange keys_where(riffle_type type, unsigned relations, Wide number) {
  if (std::isnan(number)) return KeyRange::none();
  const KeyRange all = comparable_keys(type);
  const std::optional<Key> reaching = first_key_from(type, number, false);
  const std::optional<Key> beyond = first_key_from(type, number, true);
  return keys_where(type, relations, reaching ? KeyRange{*reaching, all.high} : KeyRange::none(),
                    !beyond             ? all
                    : beyond == all.low ? KeyRange::none()
                                        : KeyRange{all.low, *beyond - 1});
}

std::optional<Wide> constant_of(const Column& column) {
  return column.formula ? column.formula->constant() : std::nullopt;
}

// Whether its type holds all its values.
bool is_exact(const Column& column) { return !column.formula || !column.formula->is_wide(); }

}  // namespace

unsigned mirrored(unsigned relations) {
  return (relations & kEqual) | (relations & kLess ? kGreater : 0) |
         (relations & kGreater ? kLess : 0);
}

Predicate Predicate::of_range(Column column, KeyRange keys) {
  Predicate leaf;
  leaf.kind = Kind::in_range;
  leaf.column = std::move(column);
  leaf.keys = keys;
  return leaf;
}

Predicate Predicate::of_set(std::shared_ptr<const RecordSet> set) {
  Predicate leaf;
  leaf.kind = Kind::member;
  leaf.set = std::move(set);
  return leaf;
}

Predicate Predicate::of_comparison(Column left, unsigned relations, Column right) {
  if (constant_of(left)) {
    std::swap(left, right);
    relations = mirrored(relations);
  }
  if (const auto number = constant_of(right); number && is_exact(left)) {
    const KeyRange keys = keys_where(left.type, relations, *number);
    return of_range(std::move(left), keys);
  }
  Predicate leaf;
  leaf.kind = Kind::compare;
  leaf.column = std::move(left);
  leaf.other = std::move(right);
  leaf.relations = relations;
  return leaf;
}

Predicate Predicate::of_comparison(Column left, unsigned relations, std::string_view number) {
  const KeyRange keys = keys_where(left.type, relations, keys_at_least(left.type, number),
                                   keys_at_most(left.type, number));
  return of_range(std::move(left), keys);
}

Predicate Predicate::of_several(Kind kind, std::vector<Predicate> operands) {
  if (operands.size() == 1) return std::move(operands.front());
  Predicate combined;
  combined.kind = kind;
  combined.operands = std::move(operands);
  return combined;
}

void Predicate::negate() {
  if (operands.empty()) {
    negated = !negated;
    return;
  }
  kind = kind == Kind::all_of ? Kind::any_of : Kind::all_of;
  for (Predicate& operand : operands) operand.negate();
}

size_t Predicate::count_evers() const {
  size_t count = kind == Kind::ever ? 1 + ever->test->count_evers() : 0;
  for (const Predicate& operand : operands) count += operand.count_evers();
  return count;
}

}  // namespace riffle
