#include <limits>

#include "bench/harness/sample.h"
#include "bench/scale/meters.h"
#include "bench/scale/partition_model.h"
#include "bench/scale/trials.h"
#include "formats/base/checksum.h"
#include "shuffle/rounds/negotiator.h"

namespace riffle::scale {
namespace {

// Ranks draw their batches from one pool, which they share as they share the process. It is larger
// than a processor's cache, as a node's outboxes would be.
constexpr size_t kBatchesInPool = 64;

std::vector<SortedKeys> full_outbox(const WriterMemory& plan, uint32_t rank) {
  static std::vector<Key> pool;
  const OffTheClock pause;
  const auto batch = [&](size_t number) {
    return std::span(pool).subspan(number % kBatchesInPool * plan.batch, plan.batch);
  };
  if (pool.empty()) {
    pool.resize(kBatchesInPool * plan.batch);
    const ModelStep step{.ranks = kBatchesInPool, .rounds = 1, .keys_in_round = plan.batch};
    for (size_t i = 0; i < kBatchesInPool; ++i) step.generate(i, 0, batch(i));
  }
  std::vector<SortedKeys> batches(records_in_round(plan) / plan.batch);
  for (size_t i = 0; i < batches.size(); ++i) {
    batches[i] = {batch(rank * batches.size() + i), static_cast<uint32_t>(mix_bits(rank + i))};
  }
  return batches;
}

}  // namespace

void table_trial(const Settings& settings, const Communicator& world) {
  const WriterMemory plan = settings.plan(world.size());
  const std::vector<SortedKeys> outbox = full_outbox(plan, world.rank());
  Requests requests(world);
  Tree tree(world, requests, Negotiator::message_size(world.size(), plan.knots));
  Negotiator negotiator(world.size(), plan.knots);
  Partition partition(world.size(), world.is_root());

  bench::Sample sample;
  const auto settle = [&](std::string_view name, std::span<const SortedKeys> batches) {
    check_mpi(MPI_Barrier(world.get()), "MPI_Barrier");
    const double began = MPI_Wtime();
    size_t reductions = 0;
    for (negotiator.begin_table(partition, batches, {}); negotiator.prepare(); ++reductions) {
      tree.start(negotiator);
      while (!tree.advance()) requests.wait();
    }
    const double own = MPI_Wtime() - began;
    double seconds = 0;
    check_mpi(MPI_Reduce(&own, &seconds, 1, MPI_DOUBLE, MPI_MAX, 0, world.get()), "MPI_Reduce");
    sample.number(concat(name, "_seconds"), seconds)
        .number(concat(name, "_reductions"), reductions);
  };

  // A table cut for the lower half of the keys forces a renegotiation once all keys arrive.
  std::vector<SortedKeys> lower_halves = outbox;
  for (SortedKeys& batch : lower_halves) batch.keys = batch.keys.first(plan.batch / 2);
  settle("first_table", lower_halves);
  settle("renegotiation", outbox);
  settle("kept_table", outbox);

  if (!world.is_root()) return;
  sample.number("ranks", world.size())
      .number("knots", plan.knots)
      .number("keys_in_round", records_in_round(plan))
      .number("tables", partition.negotiations)
      .print();
}

}  // namespace riffle::scale
