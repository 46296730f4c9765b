// The partitioner of a whole job in one process, without MPI: the reductions of
// the writer's negotiator on its reduction tree, with every rank's own keys and summary.
//
// It departs from the writer in one way. A tally counts all ranks' keys as one batch, since a count
// for each rank and owner would grow as the square of the ranks. That changes only how the share of
// a tie is rounded.
#pragma once

#include <vector>

#include "apps/replay/synthetic.h"
#include "libpartition/balancer.h"

namespace riffle::scale {

// By this step the tail of the vpic shape is well grown.
constexpr uint64_t kTraceStep = 3;

// A step in which every rank sends the same number of synthetic keys in every round.
struct ModelStep {
  synthetic::Shape shape = synthetic::Shape::kVpic;
  size_t ranks = 0;
  size_t rounds = 0;
  size_t keys_in_round = 0;  // on one rank
  size_t knots = 0;

  // Fills `keys` with one rank's sorted keys of one round.
  void generate(size_t rank, size_t round, std::span<Key> keys) const;
};

struct ModelOutcome {
  std::vector<uint64_t> owner_records;
  uint64_t tables = 0;
  uint64_t tallies = 0;
};

ModelOutcome partition_step(const ModelStep& step);

// Both are relative to the mean.
struct Balance {
  explicit Balance(std::span<const uint64_t> owner_records);

  double deviation;
  double fullest;
};

}  // namespace riffle::scale
