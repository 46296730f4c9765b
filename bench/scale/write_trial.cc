#include <algorithm>

#include "bench/harness/sample.h"
#include "bench/scale/meters.h"
#include "bench/scale/modelled_disk.h"
#include "bench/scale/partition_model.h"
#include "bench/scale/trials.h"
#include "shuffle/writer.h"

namespace riffle::scale {
namespace {

// The simulation's side of a step: one rank's particles, made a few at a time.
class Application {
 public:
  Application(const Schema& schema, const Communicator& world, uint64_t records)
      : trace_{.records = records * world.size()},
        share_(synthetic::Share{world.rank(), world.size()}.of(trace_.records)),
        particles_(kParticlesInAppend) {
    for (const Field& field : schema.fields()) {
      columns_.push_back(
          {bytes_of(std::span(particles_)).data() + field.offset, sizeof(synthetic::Particle)});
    }
  }

  void append_to(Writer& writer) {
    for (uint64_t first = share_.begin; first < share_.end; first += particles_.size()) {
      const size_t count = std::min<uint64_t>(particles_.size(), share_.end - first);
      {
        const OffTheClock pause;
        synthetic::generate(trace_, kTraceStep, share_, first, std::span(particles_).first(count));
      }
      writer.append(columns_.data(), columns_.size(), count);
    }
  }

 private:
  static constexpr size_t kParticlesInAppend = 4096;

  synthetic::Trace trace_;
  synthetic::Interval share_;
  std::vector<synthetic::Particle> particles_;
  std::vector<riffle_column> columns_;
};

struct RankResult {
  double seconds;
  double most_heap;
  double network_peers;
  double network_messages;
  double network_bytes;
  double node_messages;
};

template <typename T>
std::span<const T> fact(const Values& facts, std::string_view name) {
  return array_of<const T>(facts.find(name)->bytes());
}

void report(const Values& facts, std::span<const RankResult> ranks) {
  bench::Sample sample;
  for (const char* name : {"ranks", "records", "rounds", "renegotiations", "unrouted_records",
                           "shuffled_bytes", "stored_bytes"}) {
    sample.number(name, fact<uint64_t>(facts, name)[0]);
  }
  const Balance balance(fact<uint64_t>(facts, "owner_records"));
  sample.number("deviation", balance.deviation)
      .number("fullest", balance.fullest)
      .number("negotiation_seconds", fact<double>(facts, "negotiation_seconds")[0])
      .number("root_heap", ranks[0].most_heap);

  const auto add = [&](std::string_view name, double RankResult::*figure) {
    double sum = 0;
    for (const RankResult& rank : ranks) sum += rank.*figure;
    sample.number(concat("most_", name), std::ranges::max(ranks, {}, figure).*figure);
    sample.number(concat("mean_", name), sum / static_cast<double>(ranks.size()));
  };
  add("seconds", &RankResult::seconds);
  add("heap", &RankResult::most_heap);
  add("network_peers", &RankResult::network_peers);
  add("network_messages", &RankResult::network_messages);
  add("network_bytes", &RankResult::network_bytes);
  add("node_messages", &RankResult::node_messages);
  sample.print();
}

}  // namespace

void write_trial(const Settings& settings, const Communicator& world) {
  const size_t filling = settings.rounds() * records_in_round(settings.plan(world.size()));
  Application application(settings.schema, world, settings.number("records", filling));
  // Without a modelled disk, the logs are really written.
  const std::unique_ptr<FileSystem> disk =
      settings.trial.text("disk") ? modelled_disk(static_cast<double>(settings.number("disk", 1)))
                                  : nullptr;
  const std::string path(settings.trial.text("path").value_or("simulated.riffle"));
  const WriterOptions options = WriterOptions::parse(settings.schema, settings.writer);

  const Meters meters(world.rank(), world.size(), std::max(1U, options.ranks_per_node));
  OpenWriters writers;
  const auto writer = Writer::open(
      world.get(), {path.c_str(), &settings.schema, &settings.writer, disk.get(), &writers});
  const double began = MPI_Wtime();
  writer->begin_step(kTraceStep, 0);
  application.append_to(*writer);
  writer->end_step();
  const double seconds = MPI_Wtime() - began;
  writer->close();

  const RankResult own{seconds,
                       static_cast<double>(meters.most_heap),
                       static_cast<double>(std::ranges::count(meters.network_peers, true)),
                       static_cast<double>(meters.network_messages),
                       static_cast<double>(meters.network_bytes),
                       static_cast<double>(meters.node_messages)};
  std::vector<RankResult> all(world.is_root() ? world.size() : 0);
  world.gather(std::span(&own, 1), all.data());
  if (world.is_root()) report(writer->step_info(), all);
}

}  // namespace riffle::scale
