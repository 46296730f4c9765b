// A lane that divides its entries among the owners by a table of cuts.
#pragma once

#include "libpartition/balancer.h"
#include "shuffle/step/lane.h"

namespace riffle {

// How one lane's keys are divided during one step.
struct Partition {
  Partition(size_t owners, bool is_root)
      : table(owners - 1), balancer(is_root ? std::optional<Balancer>(owners) : std::nullopt) {}

  // Sets the table for the whole step.
  void fix(std::span<const Cut> cuts) {
    table.assign(cuts.begin(), cuts.end());
    negotiations = 1;
    is_fixed = true;
  }

  std::vector<Cut> table;
  bool is_fixed = false;
  uint64_t negotiations = 0;  // 0 until there is a table
  std::optional<Balancer> balancer;
};

class RangeLane : public Lane {
 public:
  RangeLane(const StepContext& context, std::span<Key> outbox, MutableBytes extras = {})
      : Lane(outbox, context.rank, extras), partition_(context.ranks, context.rank == 0) {}

  Partition& partition() { return partition_; }
  Cut cut_before(uint32_t owner) const final { return partition_.table[owner - 1]; }

 private:
  Partition partition_;
};

}  // namespace riffle
