#include "apps/riffle/resources.h"

#include "libindex/workers.h"

namespace riffle::cli {

void Resources::add_options(terminal::Command& command) {
  command.section("Resources");
  command.option("--memory", "SIZE", terminal::into(memory),
                 "Memory for indexes and records, at least 4MiB (default: 128MiB)");
  command.option("--threads", "N", terminal::into(threads),
                 "Threads that read and decode (default: the cores available, up to 8)");
}

api::Options Resources::options() const {
  api::Options options;
  if (memory) options.set("memory", *memory);
  if (threads) options.set("threads", concat(*threads));
  return options;
}

size_t Resources::thread_count() const { return threads.value_or(Workers::default_threads()); }

}  // namespace riffle::cli
