// riffle-scale-partitioner: one step of the pure partitioner, as a line of JSON.
#include "bench/harness/sample.h"
#include "bench/scale/partition_model.h"
#include "bench/scale/settings.h"

namespace riffle::scale {
namespace {

void run(const Settings& settings) {
  const size_t ranks = settings.number("ranks", 1024);
  const WriterMemory plan = settings.plan(ranks);
  const ModelStep step{.ranks = ranks,
                       .rounds = settings.rounds(),
                       .keys_in_round = settings.number("keys", 64),
                       .knots = plan.knots};
  const ModelOutcome outcome = partition_step(step);
  const Balance balance(outcome.owner_records);
  bench::Sample()
      .number("ranks", ranks)
      .number("rounds", step.rounds)
      .number("keys_in_round", step.keys_in_round)
      .number("knots", plan.knots)
      .number("writer_batch", plan.batch)
      .number("writer_keys_in_round", records_in_round(plan))
      .number("tables", outcome.tables)
      .number("tallies", outcome.tallies)
      .number("deviation", balance.deviation)
      .number("fullest", balance.fullest)
      .print();
}

}  // namespace
}  // namespace riffle::scale

int main(int argc, char** argv) {
  try {
    riffle::scale::run({argc, argv});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "riffle-scale-partitioner: %s\n", error.what());
    return 1;
  }
}
