// The reductions by which ranks agree on a table, or on the threshold of the hot keys.
//
//   tally -> keep the table
//         -> or summarise -> new table -> tally -> keep it, or refine it and tally again
#pragma once

#include <optional>
#include <vector>

#include "shuffle/network/tree.h"
#include "shuffle/step/range_lane.h"

namespace riffle {

class Negotiator final : public Reduction {
 public:
  Negotiator(size_t owners, size_t knots) : summary_(knots), tally_(owners) {}

  static size_t message_size(size_t owners, size_t knots);

  // `batches` are this rank's keys. They stay as they are until a table is settled; a threshold
  // needs them only for the call.
  void begin_table(Partition& partition, std::span<const SortedKeys> batches, RoundOutlook outlook);
  void begin_threshold(std::span<const Key> keys, double hot_share);

  // Makes this rank's contribution to the next reduction. False if none is needed.
  bool prepare();

  // Whether the table in question has been given up, or there was none.
  bool recutting() const { return recutting_; }
  // Once it is settled; none if no rank had keys.
  std::optional<Cut> threshold() const { return threshold_; }

  void absorb(Bytes contribution) override;
  Bytes contribution() const override;
  size_t decide(MutableBytes decision) override;
  void accept(Bytes decision) override;

 private:
  // What the next reduction is about. A decision is this, then any new cuts.
  enum class Question : uint64_t { none, tally, summary, threshold };

  Question next_on_root(std::span<Cut>& cuts);

  Summary summary_;
  std::vector<uint64_t> tally_;
  Question question_ = Question::none;
  Partition* partition_ = nullptr;
  std::span<const SortedKeys> batches_;
  RoundOutlook outlook_;
  bool recutting_ = false;
  double hot_share_ = 0;
  std::optional<Cut> threshold_;
};

}  // namespace riffle
