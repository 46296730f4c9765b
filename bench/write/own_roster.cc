// The contenders that need nothing but Riffle's own dependencies.
#include "bench/write/async_writer.h"
#include "bench/write/dump_then_sort.h"
#include "bench/write/raw_dump.h"
#include "bench/write/species_writer.h"

namespace riffle::bench {

WriteRoster write_roster() {
  WriteRoster roster;
  roster.add<RawDump>("raw-plain", DumpMode::plain);
  roster.add<RawDump>("raw-writeback", DumpMode::write_back);
  roster.add<RawDump>("raw-direct", DumpMode::direct);
  for (const bool columns : {false, true}) {
    const std::string form = columns ? "-columns" : "";
    roster.add<RiffleWriter>("pointer" + form, RiffleVariant{"pointer", false, columns});
    roster.add<RiffleWriter>("pointer-id" + form, RiffleVariant{"pointer", true, columns});
    roster.add<RiffleWriter>("inline" + form, RiffleVariant{"inline", false, columns});
    roster.add<RiffleWriter>("hybrid" + form, RiffleVariant{"hybrid", false, columns});
    roster.add<AsyncWriter>("staged" + form, RiffleVariant{"pointer", false, columns}, true);
    roster.add<AsyncWriter>("staged-id" + form, RiffleVariant{"pointer", true, columns}, true);
  }
  roster.add<AsyncWriter>("async", RiffleVariant{"pointer", false, false}, false);
  const auto add_stored = [&roster](const char* name, const char* placement,
                                    const std::map<std::string, std::string>& options) {
    roster.add<RiffleWriter>(name, RiffleVariant{placement, false, false, options});
  };
  add_stored("unpacked", "pointer", {{"compression", "none"}});
  add_stored("columnar", "pointer", {{"layout", "columns"}});
  add_stored("weighted", "pointer", {{"layout", "columns"}, {"weight", "w"}});
  add_stored("pointer-ux", "pointer", {{"index", "ux"}});
  add_stored("hybrid-columnar", "hybrid", {{"layout", "columns"}});
  roster.add<DumpThenSort>("dump-then-sort");
  for (const char* placement : {"pointer", "inline", "hybrid"}) {
    for (const size_t species : {2, 8}) {
      for (const auto& [name, unevenness] : {std::pair{"even", Unevenness::none},
                                             {"tenth", Unevenness::tenth},
                                             {"crossed", Unevenness::crossed},
                                             {"reordered", Unevenness::reordered}}) {
        roster.add<SpeciesWriter>(concat(placement, '-', species, '-', name),
                                  RiffleVariant{placement, false, false}, species, unevenness);
      }
    }
  }
  return roster;
}

}  // namespace riffle::bench
