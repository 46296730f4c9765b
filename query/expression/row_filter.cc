#include "query/expression/row_filter.h"

#include <algorithm>

#include "formats/base/vector_kernels.h"

namespace riffle {
namespace {

using Kind = Predicate::Kind;

// Rows evaluated at once, with a byte of a mask each.
constexpr size_t kRowsAtOnce = 1024;

// A column's value in each of some rows.
struct TypedValues : StridedValues {
  riffle_type type;
};

// The kernel's key of a float is its magnitude with its sign, and that of an integer its bits.
template <typename T>
uint32_t kernel_key(Key key) {
  const auto bits = std::bit_cast<uint32_t>(value_of<T>(key));
  return std::is_floating_point_v<T> && bits >= kWordSign ? kWordSign - bits : bits;
}

// The values are adjacent.
void test_range(TypedValues values, KeyRange keys, size_t count, uint8_t* mask) {
  if (keys.empty()) return static_cast<void>(std::fill_n(mask, count, 0));
  visit_numeric(values.type, [=]<typename T>(T) {
    if constexpr (sizeof(T) == sizeof(uint32_t)) {
      if (comparable_keys(values.type).covers(keys)) {
        const uint32_t low = kernel_key<T>(keys.low);
        return vector_kernels().words.test_range(values.first, count, std::is_floating_point_v<T>,
                                                 low, kernel_key<T>(keys.high) - low, mask);
      }
    }
    using Bits = BitsOf<T>;
    const auto low = static_cast<Bits>(keys.low);
    const auto width = static_cast<Bits>(keys.high - keys.low);
    for (size_t row = 0; row < count; ++row) {
      mask[row] = static_cast<Bits>(key_at<T>(values.first + row * sizeof(T)) - low) <= width;
    }
  });
}

// A long double holds every value of every field exactly. A NaN clears its row's mask, and is kept
// away from the floating-point unit.
void widen(TypedValues values, size_t count, long double* numbers, uint8_t* mask) {
  const KeyRange comparable = comparable_keys(values.type);
  visit_numeric(values.type, [=]<typename T>(T) {
    for (size_t row = 0; row < count; ++row) {
      const Key key = key_at<T>(values[row]);
      mask[row] &= key <= comparable.high;
      numbers[row] = value_of<T>(std::min(key, comparable.high));
    }
  });
}

// Not inlined, to keep its arrays out of every level of the recursion.
[[gnu::noinline]] void test_relation(TypedValues left, unsigned relations, TypedValues right,
                                     size_t count, uint8_t* mask) {
  std::array<long double, kRowsAtOnce> a;
  std::array<long double, kRowsAtOnce> b;
  std::fill_n(mask, count, 1);
  widen(left, count, a.data(), mask);
  widen(right, count, b.data(), mask);
  for (size_t row = 0; row < count; ++row) {
    const unsigned relation = a[row] < b[row]   ? Predicate::kLess
                              : a[row] > b[row] ? Predicate::kGreater
                                                : Predicate::kEqual;
    mask[row] &= (relation & relations) != 0;
  }
}

void test_text(TypedValues values, std::string_view text, size_t count, uint8_t* mask) {
  for (size_t row = 0; row < count; ++row) {
    const std::string_view value(reinterpret_cast<const char*>(values[row]),
                                 type_size(values.type));
    mask[row] = value.starts_with(text) &&
                value.find_first_not_of('\0', text.size()) == std::string_view::npos;
  }
}

bool is_leaf(const Predicate& predicate) { return predicate.operands.empty(); }

// Whether a comparison has the same outcome throughout a step.
bool is_constant(const Predicate& leaf) {
  return !leaf.column.is_field() && (leaf.kind != Kind::compare || !leaf.other.is_field());
}

}  // namespace

RowFilter::RowFilter(const Predicate& predicate, const KeyedSchema& schema,
                     const CatalogEntry& step)
    : predicate_(&predicate), schema_(&schema), step_(&step), reach_(reach_of(predicate)) {
  find_fields(predicate);
}

RowFilter::Reach RowFilter::reach_of(const Predicate& predicate) const {
  if (predicate.kind == Kind::all_of) {
    Reach all{{}, true};
    for (const Predicate& operand : predicate.operands) {
      const Reach reach = reach_of(operand);
      all = {all.keys.intersect(reach.keys), all.exact && reach.exact};
    }
    return all.keys.empty() ? Reach{KeyRange::none(), true} : all;
  }
  if (predicate.kind == Kind::any_of) {
    Reach any{KeyRange::none(), true};
    for (const Predicate& operand : predicate.operands) {
      const Reach reach = reach_of(operand);
      if (reach.keys.empty()) continue;
      any.exact = any.exact && reach.exact && (any.keys.empty() || any.keys.overlaps(reach.keys));
      any.keys.include(reach.keys);
    }
    return any;
  }
  if (is_constant(predicate)) {
    uint8_t holds = 0;
    evaluate(predicate, nullptr, 0, 1, &holds);
    return {holds != 0 ? KeyRange() : KeyRange::none(), true};
  }
  const bool on_key = predicate.kind == Kind::in_range && predicate.column.field == schema_->key;
  return on_key && !predicate.negated ? Reach{predicate.keys, true} : Reach{{}, false};
}

void RowFilter::find_fields(const Predicate& predicate) {
  for (const Predicate& operand : predicate.operands) find_fields(operand);
  if (!is_leaf(predicate)) return;
  if (predicate.kind == Kind::compare && predicate.other.is_field())
    add_field(fields_, predicate.other.field);
  if (!predicate.column.is_field()) return;
  const size_t field = predicate.column.field;
  add_field(fields_, field);
  if (predicate.kind == Kind::in_range && field != schema_->key) add_field(zone_fields_, field);
}

bool RowFilter::may_match(FunctionRef<Zone(size_t field)> zone_of) const {
  return may_match(*predicate_, zone_of);
}

bool RowFilter::may_match(const Predicate& predicate,
                          FunctionRef<Zone(size_t field)> zone_of) const {
  if (!is_leaf(predicate)) {
    const auto may = [&](const Predicate& operand) { return may_match(operand, zone_of); };
    const std::vector<Predicate>& operands = predicate.operands;
    return predicate.kind == Kind::all_of ? std::all_of(operands.begin(), operands.end(), may)
                                          : std::any_of(operands.begin(), operands.end(), may);
  }
  if (is_constant(predicate)) return !reach_of(predicate).keys.empty();
  if (predicate.kind != Kind::in_range) return true;
  const Zone zone = zone_of(predicate.column.field);
  return predicate.negated ? zone.has_nan || !predicate.keys.covers(zone.keys)
                           : predicate.keys.overlaps(zone.keys);
}

void RowFilter::evaluate(const Predicate& predicate, Tile* tile, size_t first, size_t count,
                         uint8_t* mask) const {
  if (!is_leaf(predicate)) {
    const bool all = predicate.kind == Kind::all_of;
    std::array<uint8_t, kRowsAtOnce> next;
    evaluate(predicate.operands.front(), tile, first, count, mask);
    for (const Predicate& operand : std::span(predicate.operands).subspan(1)) {
      const bool undecided = std::memchr(mask, all ? 1 : 0, count) != nullptr;
      if (!undecided) return;
      evaluate(operand, tile, first, count, next.data());
      for (size_t row = 0; row < count; ++row) {
        mask[row] = all ? mask[row] & next[row] : mask[row] | next[row];
      }
    }
    return;
  }

  if (count > 1 && is_constant(predicate)) {
    evaluate(predicate, nullptr, 0, 1, mask);
    return static_cast<void>(std::fill_n(mask, count, mask[0]));
  }
  const auto values = [&](const Column& column) {
    return TypedValues{column.is_field()
                           ? tile->values(column.field).from(first)
                           : StridedValues{column.value_in(*step_), 0, type_size(column.type)},
                       column.type};
  };
  if (predicate.kind == Kind::in_range) {
    test_range(values(predicate.column), predicate.keys, count, mask);
  } else if (predicate.kind == Kind::compare) {
    test_relation(values(predicate.column), predicate.relations, values(predicate.other), count,
                  mask);
  } else {
    test_text(values(predicate.column), predicate.text, count, mask);
  }
  if (!predicate.negated) return;
  for (size_t row = 0; row < count; ++row) mask[row] ^= 1;
}

void RowFilter::apply(Tile& tile) const {
  tile.keep_if([&](uint8_t* mask) {
    for (size_t first = 0; first < tile.size(); first += kRowsAtOnce) {
      evaluate(*predicate_, &tile, first, std::min(kRowsAtOnce, tile.size() - first), mask + first);
    }
  });
}

}  // namespace riffle
