#include "apps/riffle/resources.h"

#include "libindex/workers.h"

namespace riffle::cli {

api::Options Resources::options() const {
  api::Options options;
  if (memory) options.set("memory", *memory);
  if (threads) options.set("threads", concat(*threads));
  if (plan) options.set("plan", *plan);
  return options;
}

size_t Resources::thread_count() const { return threads.value_or(Workers::default_threads()); }

}  // namespace riffle::cli
