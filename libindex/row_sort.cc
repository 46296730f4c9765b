#include "libindex/row_sort.h"

#include "formats/base/prefetch.h"

namespace riffle {
namespace {

// Enough work to be worth handing to another thread.
constexpr size_t kLeastRowsInTask = 16384;
constexpr size_t kMostTasks = 64;

template <typename T, typename Pair>
KeyRange pairs_of(const uint8_t* value, size_t stride, size_t first, size_t end, BitsOf<T> flip,
                  Pair* pairs) {
  constexpr size_t kAhead = 64;
  KeyRange bounds = KeyRange::none();
  for (size_t row = first; row < end; ++row, value += stride) {
    prefetch(value, kAhead * stride);
    const BitsOf<T> key = key_at<T>(value) ^ flip;
    pairs[row] = {key, static_cast<uint32_t>(row)};
    bounds.include({key, key});
  }
  return bounds;
}

}  // namespace

KeyRange extract_pairs(riffle_type type, StridedValues values, size_t first, size_t count,
                       void* pairs, bool descending) {
  return visit_numeric(type, [&]<typename T>(T) {
    using Pair = std::conditional_t<sizeof(T) == 8, WidePair, NarrowPair>;
    const auto flip = static_cast<BitsOf<T>>(descending ? ~uint64_t{0} : 0);
    return pairs_of<T>(values.first, values.stride, first, first + count, flip,
                       static_cast<Pair*>(pairs));
  });
}

void RowSorter::add(const uint8_t* rows, size_t count) {
  const size_t task_rows = std::max(kLeastRowsInTask, divide_up(count, kMostTasks));
  const size_t tasks = divide_up(count, task_rows);
  const Field& key = schema_.key_field();
  std::array<KeyRange, kMostTasks> bounds;
  workers_.for_each(tasks, [&](size_t task) {
    const size_t first = task * task_rows;
    bounds[task] = extract_pairs(key.type, key.in(rows, schema_.record_size()).from(first),
                                 size_ + first, std::min(task_rows, count - first), pairs_.data());
  });
  for (size_t task = 0; task < tasks; ++task) bounds_.include(bounds[task]);
  size_ += count;
}

void RowSorter::sort(MutableBytes scratch, uint32_t* order, Key* keys) {
  const size_t count = size_;
  visit_pair(schema_.key_field().size(), [&]<typename Pair>(Pair) {
    Pair* sorted = array_of<Pair>(scratch).data();
    sort_pairs(array_of<Pair>(pairs_).first(count), sorted, workers_, bounds_);
    for (size_t i = 0; i < count; ++i) order[i] = sorted[i].tag;
    if (keys == nullptr) return;
    for (size_t i = 0; i < count; ++i) keys[i] = sorted[i].key;
  });
  clear();
}

}  // namespace riffle
