// Collects the runs or blocks that an index names, in bounded memory.
#pragma once

#include <mutex>

#include "formats/block/pointer_block.h"
#include "libindex/pair_sort.h"

namespace riffle {

// The targets from one on, and before another.
struct TargetSpan {
  static constexpr Target kEnd{~uint32_t{0}, ~uint32_t{0}};

  Target begin;
  Target end = kEnd;

  bool contains(Target target) const { return begin <= target && target < end; }
};

// Safe to share between threads. If it is given too many, it keeps the lowest, and its span then
// ends where the others begin.
class TargetSet {
 public:
  static constexpr size_t kUnbounded = ~size_t{0};

  // `workers` outlives it.
  TargetSet(TargetSpan span, size_t memory, const Workers& workers)
      : span_(span), most_(memory / kMemoryPerTarget), workers_(workers) {}

  // So many fit in any case.
  static size_t capacity(size_t memory) { return memory / kMemoryPerTarget / 2; }

  void add(std::span<const Target> targets);
  // Ascending and distinct. Call it once, after the last add.
  std::vector<Target> take();
  TargetSpan span() const { return span_; }

 private:
  static constexpr size_t kMemoryPerTarget = 2 * sizeof(WidePair);

  void sort_distinct();

  std::mutex mutex_;
  TargetSpan span_;
  size_t most_;
  const Workers& workers_;
  size_t sort_at_ = 65536;
  std::vector<WidePair> targets_;
};

}  // namespace riffle
