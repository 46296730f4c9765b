// A trial's settings, from its arguments.
#pragma once

#include "apps/replay/synthetic.h"
#include "libpartition/route.h"
#include "shuffle/step/buffers.h"

namespace riffle::scale {

// NAME=VALUE is an option of the writer, and --NAME=VALUE one of the trial.
class Settings {
 public:
  Settings(int argc, char** argv) {
    for (const std::string_view argument : std::span(argv, argc).subspan(1)) {
      const size_t equals = argument.find('=');
      if (equals == std::string_view::npos) {
        fail(RIFFLE_INVALID_ARGUMENT, "'", argument, "' is not of the form NAME=VALUE");
      }
      const std::string_view name = argument.substr(0, equals);
      const bool of_trial = name.starts_with("--");
      (of_trial ? trial : writer).set(name.substr(of_trial ? 2 : 0), argument.substr(equals + 1));
    }
    trial.allow_only(
        {"trial", "path", "ranks", "rounds", "records", "record_size", "keys", "disk"});
    writer.set("key", "energy");
    writer.set("stall", "inf");

    // A record is the first fields of a particle.
    const size_t record_size = number("record_size", sizeof(synthetic::Particle));
    for (const synthetic::ParticleField& field : synthetic::kParticleFields) {
      if (field.offset < record_size) schema.add(field.name, field.type, field.unit);
    }
  }

  size_t number(std::string_view name, size_t fallback) const {
    return static_cast<size_t>(
        trial.integer(name, static_cast<int64_t>(fallback), 1, int64_t{1} << 40));
  }
  size_t rounds() const { return number("rounds", 16); }

  // As the writer divides its budget.
  WriterMemory plan(size_t ranks) const {
    const WriterOptions options = WriterOptions::parse(schema, writer);
    return {options, ranks, options.route == RouteChoice::node ? Route::kMostHops : 1};
  }

  Options trial;
  Options writer;
  Schema schema;
};

// The records that one rank sends in a full round.
inline size_t records_in_round(const WriterMemory& plan) {
  return plan.pointer_outbox > 0 ? plan.pointer_outbox : plan.inline_outbox;
}

}  // namespace riffle::scale
