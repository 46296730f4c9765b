#include "libpartition/summary.h"

#include <algorithm>

#include "formats/base/bytes.h"

namespace riffle {
namespace {

// The summary's estimate at a key that lies strictly between knots next - 1 and next.
Knot estimate(std::span<const Knot> knots, size_t next, Key key) {
  if (next == 0) return {key, 0, 0};
  const Knot& from = knots[next - 1];
  if (next == knots.size()) return {key, from.through, from.through};
  const Knot& to = knots[next];
  const double each = (to.below - from.through) / static_cast<double>(to.key - from.key - 1);
  const double below = from.through + each * static_cast<double>(key - from.key - 1);
  return {key, std::min(below, to.below), std::min(below + each, to.below)};
}

Cut cut_through(Key key, double share) {
  return {key, static_cast<uint64_t>(std::clamp(share, 0.0, 1.0) * Cut::kWhole)};
}

}  // namespace

Summary::Summary(size_t capacity) : capacity_(capacity) {
  knots_.reserve(capacity);
  sample_.reserve(capacity);
  merged_.reserve(2 * capacity);
}

void Summary::add(std::span<const Key> sorted) {
  const size_t count = sorted.size();
  const size_t stride = count <= capacity_ ? 1 : divide_up(count, capacity_ - 1);
  sample_.clear();
  for (size_t done = 0, at = 0; done < count; at = std::min(done + stride - 1, count - 1)) {
    const Key key = sorted[at];
    size_t first = at;
    if (at > done && sorted[at - 1] == key) {
      first = std::lower_bound(&sorted[done], &sorted[at], key) - sorted.data();
    }
    done = at + 1;
    if (done < count && sorted[done] == key) {
      done = std::upper_bound(&sorted[done], sorted.data() + count, key) - sorted.data();
    }
    sample_.push_back({key, static_cast<double>(first), static_cast<double>(done)});
  }
  merge(sample_);
}

void Summary::merge(std::span<const Knot> other) {
  merged_.clear();
  double floor = 0;  // rounding must not make the sums descend
  for (size_t i = 0, j = 0; i < knots_.size() || j < other.size();) {
    const bool ours = j == other.size() || (i < knots_.size() && knots_[i].key <= other[j].key);
    const bool theirs = i == knots_.size() || (j < other.size() && other[j].key <= knots_[i].key);
    const Key key = ours ? knots_[i].key : other[j].key;
    const Knot a = ours ? knots_[i++] : estimate(knots_, i, key);
    const Knot b = theirs ? other[j++] : estimate(other, j, key);
    const double below = std::max(floor, a.below + b.below);
    floor = std::max(below, a.through + b.through);
    merged_.push_back({key, below, floor});
  }

  if (merged_.size() <= capacity_) {
    knots_.assign(merged_.begin(), merged_.end());
    return;
  }
  // Keep both ends, and each knot that passes another multiple of `stride` keys.
  const double per_key = static_cast<double>(capacity_ - 3) / merged_.back().through;
  knots_.clear();
  int64_t passed = -1;
  for (const Knot& knot : merged_) {
    const auto strides = static_cast<int64_t>(knot.through * per_key);
    if (strides > passed || &knot == &merged_.back()) knots_.push_back(knot);
    passed = strides;
  }
}

Cut Summary::cut_at(double position) const {
  if (knots_.empty()) return {};
  const auto to = std::partition_point(knots_.begin(), knots_.end(), [position](const Knot& knot) {
    return knot.through <= position;
  });
  if (to == knots_.end()) return {knots_.back().key, Cut::kWhole};
  if (position >= to->below) {
    return cut_through(to->key, (position - to->below) / (to->through - to->below));
  }
  if (to == knots_.begin() || to->key - to[-1].key == 1) return {to->key, 0};

  const Knot& from = to[-1];
  const uint64_t between = to->key - from.key - 1;
  const double steps =
      (position - from.through) / (to->below - from.through) * static_cast<double>(between);
  if (steps >= static_cast<double>(between)) return {to->key, 0};
  const auto whole = static_cast<uint64_t>(steps);
  return cut_through(from.key + 1 + whole, steps - static_cast<double>(whole));
}

}  // namespace riffle
