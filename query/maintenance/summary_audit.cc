#include "query/maintenance/summary_audit.h"

#include "formats/dataset/bounds_file.h"

namespace riffle {
namespace {

void check_log_bounds(const StepAudit& audit, size_t field) {
  const Manifest& manifest = audit.manifest();
  const ZoneMap stored = read_log_bounds(audit.directory(), manifest, field);
  for (uint32_t log = 0; log < manifest.logs.size(); ++log) {
    Zone found;
    for (const Run& run : audit.runs(log)) {
      if (holds_records(run.kind) && !run.bounds.empty())
        found.include(run_bound(manifest.schema, run, field));
    }
    if (audit.footer_lost(log) || found == stored.get(log)) continue;
    fail(RIFFLE_DAMAGED, "step ", manifest.id.step, ": ",
         audit.directory().bounds_path(manifest.id), " is damaged at offset ",
         zone_map_frame(manifest.schema, manifest.logs.size(), field).offset, ": the bounds of '",
         manifest.schema.fields()[field].name, "' are wrong for log ", log);
  }
}

}  // namespace

SumAudit::SumAudit(StepAudit& audit, const LogReader& reader, const Run& run)
    : manifest_(audit.manifest()), reader_(reader), run_(run) {
  if (!manifest_.weight || run.kind == RunKind::source) return;
  audit.passes([&] { sums_ = read_block_sums(reader, run); });
}

void SumAudit::check(size_t block, StridedValues weights) const {
  if (!sums_ || sums_->agrees(block, manifest_.schema.fields()[*manifest_.weight].type, weights,
                              run_.rows_in(block)))
    return;
  reader_.damaged(run_.sums().offset, concat("the sum of weights is wrong for block ", block));
}

void check_run_bound(const KeyedSchema& schema, const LogReader& reader, const Run& run,
                     size_t field, const ZoneMap& map) {
  Zone found;
  for (size_t zone = 0; zone < zone_count(run); ++zone) found.include(map.get(zone));
  if (run.bounds.empty() || found == run_bound(schema, run, field)) return;
  reader.damaged(run.offset,
                 concat("a run's bounds of '", schema.fields()[field].name, "' are wrong"));
}

uint64_t audit_log_bounds(StepAudit& audit) {
  const Manifest& manifest = audit.manifest();
  if (!manifest.has_bounds) return 0;
  const uint64_t expected = bounds_file_size(manifest);
  audit.passes([&] {
    for (size_t field = 0; field < manifest.schema.fields().size(); ++field) {
      if (has_zone_map(manifest.schema, field)) check_log_bounds(audit, field);
    }
    const std::string path = audit.directory().bounds_path(manifest.id);
    if (const uint64_t size = audit.directory().files().open(path)->size(); size != expected) {
      fail(RIFFLE_DAMAGED, "step ", manifest.id.step, ": ", path, " is damaged at offset ",
           expected, ": it has ", size, " bytes in place of ", expected);
    }
  });
  return expected;
}

}  // namespace riffle
