#include "formats/log/block_sums.h"

namespace riffle {
namespace {

constexpr size_t kEntrySize = 2 * sizeof(double) + 1;
constexpr uint8_t kHasNegative = 1;
constexpr uint8_t kLeftOut = 2;

}  // namespace

BlockSums BlockSums::decode(Buffer payload, size_t blocks) {
  expect(payload.size() == blocks * kEntrySize, "the sums do not fit their run");
  // A block has at most 2^13 weights of at most 2^900.
  const KeyRange possible{key_of(-0x1p914), key_of(0x1p914)};
  for (size_t at = 0; at < payload.size(); at += kEntrySize) {
    expect(possible.contains(key_at<double>(&payload[at])) &&
               possible.contains(key_at<double>(&payload[at + sizeof(double)])),
           "a block has an impossible sum");
  }
  BlockSums sums;
  sums.payload_ = std::move(payload);
  return sums;
}

void BlockSums::add(const WeightSum& sum) {
  payload_.resize(payload_.size() + kEntrySize);
  uint8_t* entry = &payload_[payload_.size() - kEntrySize];
  if (sum.non_finite_ != 0 || sum.scaled_ != 0) {
    payload_.back() = kLeftOut;
    return;
  }
  store(entry, sum.sum_);
  store(entry + sizeof(double), sum.error_);
  payload_.back() = sum.has_negative_ ? kHasNegative : 0;
}

std::optional<WeightSum> BlockSums::get(size_t block) const {
  const uint8_t* entry = &payload_[block * kEntrySize];
  const uint8_t flags = entry[kEntrySize - 1];
  if ((flags & kLeftOut) != 0) return std::nullopt;
  WeightSum sum;
  sum.sum_ = load<double>(entry);
  sum.error_ = load<double>(entry + sizeof(double));
  sum.has_negative_ = (flags & kHasNegative) != 0;
  return sum;
}

bool BlockSums::agrees(size_t block, riffle_type type, StridedValues weights, size_t count) const {
  const std::optional<WeightSum> stored = get(block);
  if (!stored) return true;
  const WeightSum found = WeightSum::of(type, weights, count);
  if (found.non_finite_ != 0 || found.has_negative_ != stored->has_negative_) return false;
  // The writer's process may have had another rounding mode, or taken subnormal numbers for 0.
  const long double slack = visit_numeric(type, [=]<typename T>(T) {
    long double sum = 0;
    for (size_t i = 0; i < count; ++i) {
      sum += std::abs(static_cast<long double>(load<T>(weights[i]))) * 0x1p-50L;
      if constexpr (std::is_floating_point_v<T>) sum += std::numeric_limits<T>::min();
    }
    return sum;
  });
  return std::abs(found.precise_value() - stored->precise_value()) <= slack;
}

}  // namespace riffle
