// None of these is inlined, to keep their arrays out of every level of a filter's recursion.
#include "query/expression/leaf_tests.h"

#include <algorithm>

#include "formats/base/number_kernels.h"
#include "formats/base/vector_kernels.h"

namespace riffle {
namespace {

// The kernel's key of a float is its magnitude with its sign, and that of an integer its bits.
template <typename T>
uint32_t kernel_key(Key key) {
  const auto bits = std::bit_cast<uint32_t>(value_of<T>(key));
  return std::is_floating_point_v<T> && bits >= kWordSign ? kWordSign - bits : bits;
}

[[gnu::noinline]] void test_range(const Predicate& leaf, TileInputs inputs, size_t first,
                                  size_t count, uint8_t* mask) {
  const KeyRange keys = leaf.keys;
  if (keys.empty()) return static_cast<void>(std::fill_n(mask, count, 0));
  std::array<uint64_t, TileRows::kMost> room;
  const uint8_t* values = inputs.values(leaf.column, first, count, room.data());
  const bool leaves_out_nan = comparable_keys(leaf.column.type).covers(keys);
  visit_numeric(leaf.column.type, [=]<typename T>(T) {
    if constexpr (sizeof(T) == sizeof(uint32_t)) {
      if (leaves_out_nan) {
        const uint32_t low = kernel_key<T>(keys.low);
        return vector_kernels().words.test_range(values, count, std::is_floating_point_v<T>, low,
                                                 kernel_key<T>(keys.high) - low, mask);
      }
    } else if constexpr (std::is_floating_point_v<T>) {
      if (leaves_out_nan) {
        return vector_kernels().numbers.test_between(reinterpret_cast<const T*>(values), count,
                                                     value_of<T>(keys.low), value_of<T>(keys.high),
                                                     mask);
      }
    }
    using Bits = BitsOf<T>;
    const auto low = static_cast<Bits>(keys.low);
    const auto width = static_cast<Bits>(keys.high - keys.low);
    for (size_t row = 0; row < count; ++row) {
      mask[row] = static_cast<Bits>(key_at<T>(values + row * sizeof(T)) - low) <= width;
    }
  });
}

bool is_wide(const Column& column) {
  return column.formula ? column.formula->is_wide()
                        : is_integer(column.type) && type_size(column.type) == sizeof(uint64_t);
}

template <typename Number>
void read_numbers(const Column& column, TileInputs inputs, size_t first, size_t count,
                  Number* out) {
  if constexpr (std::is_same_v<Number, double>) {
    inputs.doubles(column, first, count, out);
  } else if (column.formula) {
    column.formula->evaluate(inputs, first, count, out);
  } else {
    const StridedValues values = inputs(column.input, first, count);
    visit_numeric(column.type, [=]<typename T>(T) {
      for (size_t row = 0; row < count; ++row) out[row] = load<T>(values[row]);
    });
  }
}

// A Number holds every value of both columns.
template <typename Number>
[[gnu::noinline]] void test_relation(const Predicate& leaf, TileInputs inputs, size_t first,
                                     size_t count, uint8_t* mask) {
  std::array<Number, TileRows::kMost> a;
  std::array<Number, TileRows::kMost> b;
  read_numbers(leaf.column, inputs, first, count, a.data());
  read_numbers(leaf.other, inputs, first, count, b.data());
  const unsigned relations = leaf.relations;
  for (size_t row = 0; row < count; ++row) {
    const unsigned relation = Predicate::kLess * (a[row] < b[row]) +
                              Predicate::kEqual * (a[row] == b[row]) +
                              Predicate::kGreater * (a[row] > b[row]);
    mask[row] = (relation & relations) != 0;
  }
}

void test_text(StridedValues values, std::string_view text, size_t count, uint8_t* mask) {
  for (size_t row = 0; row < count; ++row) {
    const std::string_view value(reinterpret_cast<const char*>(values[row]), values.size);
    mask[row] = value.starts_with(text) &&
                value.find_first_not_of('\0', text.size()) == std::string_view::npos;
  }
}

}  // namespace

void test_leaf(const Predicate& leaf, TileInputs inputs, size_t first, size_t count,
               uint8_t* mask) {
  if (leaf.kind == Predicate::Kind::in_range) {
    test_range(leaf, inputs, first, count, mask);
  } else if (leaf.kind == Predicate::Kind::equals) {
    test_text(inputs(leaf.column.input, first, count), leaf.text, count, mask);
  } else if (is_wide(leaf.column) || is_wide(leaf.other)) {
    test_relation<Wide>(leaf, inputs, first, count, mask);
  } else {
    test_relation<double>(leaf, inputs, first, count, mask);
  }
}

}  // namespace riffle
