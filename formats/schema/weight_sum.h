// A sum of doubles with twice their precision, so that the order in which threads add hardly ever
// shows. Infinities and NaN give what IEEE says, but no floating-point exception is raised.
#pragma once

#include <cmath>

#include "formats/base/strided.h"
#include "formats/schema/key_order.h"

namespace riffle {

class WeightSum {
 public:
  // Adds the T stored at `value`.
  template <typename T>
  void add_at(const void* value) {
    if constexpr (std::is_floating_point_v<T>) {
      const auto magnitude = load<BitsOf<T>>(value) & ~kSignBit<T>;
      if (magnitude > std::bit_cast<BitsOf<T>>(kOrdinary<T>)) {
        *this += of_extreme<T>(key_at<T>(value));
        return;
      }
    }
    has_negative_ |= key_at<T>(value) < key_of(T{0});
    add(static_cast<double>(load<T>(value)));
  }

  // Of `count` values of a numeric type.
  static WeightSum of(riffle_type type, StridedValues values, size_t count) {
    return visit_numeric(type, [=]<typename T>(T) {
      WeightSum sum;
      for (size_t i = 0; i < count; ++i) sum.add_at<T>(values[i]);
      return sum;
    });
  }

  // Adds each of an array of values to the sum that stands at its place.
  static void add_each(riffle_type type, const uint8_t* values, std::span<const uint32_t> places,
                       WeightSum* sums) {
    visit_numeric(type, [=]<typename T>(T) {
      if constexpr (std::is_floating_point_v<T>) {
        // The highest words tell whether any is negative or extreme, which is rare.
        constexpr size_t kHighest = sizeof(T) - sizeof(uint32_t);
        constexpr auto kOrdinaryWord = std::bit_cast<BitsOf<T>>(kOrdinary<T>) >> 8 * kHighest;
        uint32_t unusual = 0;
        for (size_t i = 0; i < places.size(); ++i) {
          unusual |= load<uint32_t>(values + i * sizeof(T) + kHighest) >= uint32_t{kOrdinaryWord};
        }
        for (size_t i = 0; unusual == 0 && i < places.size(); ++i) {
          sums[places[i]].add(load<T>(values + i * sizeof(T)));
        }
        if (unusual == 0) return;
      }
      for (size_t i = 0; i < places.size(); ++i) {
        sums[places[i]].template add_at<T>(values + i * sizeof(T));
      }
    });
  }

  WeightSum& operator+=(const WeightSum& other) {
    add(other.sum_);
    error_ += other.error_;
    scaled_ += other.scaled_;
    non_finite_ |= other.non_finite_;
    has_negative_ |= other.has_negative_;
    return *this;
  }

  double value() const {
    using Limits = std::numeric_limits<double>;
    if (non_finite_ == kAbove) return Limits::infinity();
    if (non_finite_ == kBelow) return -Limits::infinity();
    if (non_finite_ != 0) return Limits::quiet_NaN();
    if (scaled_ == 0) return sum_ + error_;
    const double scaled = scaled_ + sum_ / kScale;
    return std::abs(scaled) <= Limits::max() / kScale ? scaled * kScale
                                                      : std::copysign(Limits::infinity(), scaled);
  }

  // Whether every number was finite and not below 0. Only then does precise_value() hold.
  bool is_of_weights() const { return non_finite_ == 0 && !has_negative_; }
  long double precise_value() const {
    return static_cast<long double>(scaled_) * kScale + sum_ + error_;
  }

 private:
  friend class BlockSums;

  // Sums of 2^64 numbers up to this one still fit a double.
  template <typename T>
  static constexpr T kOrdinary = sizeof(T) == 4 ? std::numeric_limits<T>::max() : 0x1p900;
  static constexpr double kScale = 0x1p128;
  static constexpr unsigned kAbove = 1;
  static constexpr unsigned kBelow = 2;

  // Knuth's two-sum.
  void add(double value) {
    const double sum = sum_ + value;
    const double added = sum - sum_;
    error_ += (sum_ - (sum - added)) + (value - added);
    sum_ = sum;
  }

  template <typename T>
  [[gnu::noinline]] static WeightSum of_extreme(Key key) {
    WeightSum sum;
    sum.has_negative_ = key < key_of(T{0});
    constexpr T kInfinity = std::numeric_limits<T>::infinity();
    if (key > key_of(kInfinity)) {
      sum.non_finite_ = kAbove | kBelow;
    } else if (key == key_of(kInfinity)) {
      sum.non_finite_ = kAbove;
    } else if (key == key_of(-kInfinity)) {
      sum.non_finite_ = kBelow;
    } else {
      sum.scaled_ = value_of<T>(key) / kScale;
    }
    return sum;
  }

  // Side by side, the sum and its error would be stored as one vector, and each addition would wait
  // for the error of the one before.
  double sum_ = 0;
  double scaled_ = 0;  // the sum of huge numbers, over kScale
  double error_ = 0;
  unsigned non_finite_ = 0;
  bool has_negative_ = false;
};

}  // namespace riffle
