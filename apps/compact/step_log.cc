#include "apps/compact/step_log.h"

#include <cstdio>

#include "apps/replay/launcher_terminal.h"
#include "apps/terminal/quantities.h"

namespace riffle::compact {

using terminal::counted;
using terminal::format_bytes;

StepLog::StepLog(const CatalogEntry& entry, bool enabled)
    : entry_(entry),
      enabled_(enabled),
      bar_(concat("step ", entry.id.step), enabled, enabled ? replay::screen_columns() : 0) {}

void StepLog::finish(const StepCost& cost) {
  if (!enabled_) return;
  bar_.clear();
  const std::string temporary =
      cost.temporary_bytes == 0
          ? ""
          : concat(" (", format_bytes(cost.temporary_bytes), " of it temporary)");
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  const std::string line = concat(
      "step ", entry_.id.step, ": ", counted(entry_.records, "record"), ", ",
      counted(cost.logs, "log"), ", ", format_bytes(cost.bytes_read), " read", temporary, ", ",
      format_bytes(cost.stored_bytes), " written, ", terminal::format_seconds(seconds), '\n');
  // mpirun forwards the two streams in any order, so a line on the other would run into the bar.
  std::FILE* stream = bar_.is_shown() ? stderr : stdout;
  std::fputs(line.c_str(), stream);
  std::fflush(stream);
}

}  // namespace riffle::compact
