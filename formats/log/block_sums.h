// For each block of a run, the sum of its weights.
#pragma once

#include <optional>

#include "formats/schema/weight_sum.h"

namespace riffle {

// The payload: for each block two doubles, which add up to the sum, and a byte of flags.
class BlockSums {
 public:
  BlockSums() = default;
  static BlockSums decode(Buffer payload, size_t blocks);

  void add(const WeightSum& sum);
  Bytes bytes() const { return payload_; }

  // Nothing if a weight is huge, infinite or NaN. The block must then be read.
  std::optional<WeightSum> get(size_t block) const;
  // Whether a block's sum is that of these weights, but for rounding.
  bool agrees(size_t block, riffle_type type, StridedValues weights, size_t count) const;

 private:
  Buffer payload_;
};

}  // namespace riffle
