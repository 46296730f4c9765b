// The maintenance functions of read.h.
#include "formats/api/c_boundary.h"
#include "query/maintenance/catalog_recovery.h"
#include "query/maintenance/compact.h"
#include "query/maintenance/drop.h"
#include "query/maintenance/stage_recovery.h"
#include "query/maintenance/verify.h"

using namespace riffle;

namespace {

std::unique_ptr<riffle_values> new_report(riffle_values** report) {
  give(report, nullptr);
  return std::make_unique<riffle_values>();
}

void hand_over(std::unique_ptr<riffle_values> values, riffle_values** report) {
  if (report != nullptr) *report = values.release();
}

std::string as_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(line).push_back('\n');
  return text;
}

std::string path_from(const char* path, const char* name = "path") {
  return absolute_path(required(path, name));
}

const char* or_all(const char* steps) { return steps == nullptr ? "all" : steps; }

}  // namespace

riffle_status riffle_verify(const char* path, const char* steps, riffle_progress progress,
                            void* context, riffle_values** report) {
  return guarded([&] {
    auto result = new_report(report);
    const VerifyReport found =
        verify_dataset(*posix_file_system(), path_from(path), or_all(steps), {progress, context});
    const size_t problems = found.problems.size();
    result->values.set_number("steps", found.steps);
    result->values.set_number("records", found.records);
    result->values.set_number("bytes", found.bytes);
    result->values.set_number<uint64_t>("problem_count", problems);
    result->values.set_text("problems", as_lines(found.problems));
    result->values.set_text("notes", as_lines(found.notes));
    hand_over(std::move(result), report);
    if (problems == 0) return;
    fail(RIFFLE_DAMAGED, found.problems.front(),
         problems == 1 ? "" : concat(" (the first of ", problems, " problems)"));
  });
}

riffle_status riffle_rebuild_catalog(const char* path, riffle_values** report) {
  return guarded([&] {
    auto result = new_report(report);
    const RecoveredCatalog rebuilt = rebuild_catalog(*posix_file_system(), path_from(path));
    std::vector<int64_t> steps;
    for (const CatalogEntry& entry : rebuilt.catalog->steps) steps.push_back(entry.id.step);
    result->values.set_array("steps", steps);
    result->values.set_text("problems", as_lines(rebuilt.left_out));
    hand_over(std::move(result), report);
  });
}

riffle_status riffle_drop(const char* path, const char* steps, riffle_values** report) {
  return guarded([&] {
    auto result = new_report(report);
    const DropReport dropped =
        drop_steps(*posix_file_system(), path_from(path), required(steps, "steps"));
    result->values.set_array("steps", dropped.steps);
    result->values.set_number("bytes", dropped.bytes);
    hand_over(std::move(result), report);
  });
}

riffle_status riffle_drain(const char* stage, riffle_values** report) {
  return guarded([&] {
    auto result = new_report(report);
    const DrainReport drained = drain_stage(*posix_file_system(), required(stage, "stage"));
    result->values.set_number("steps", drained.steps);
    result->values.set_number("bytes", drained.bytes);
    result->values.set_text("notes", as_lines(drained.notes));
    result->values.set_text("problems", as_lines(drained.problems));
    hand_over(std::move(result), report);
    if (!drained.problems.empty()) throw Error(drained.status, drained.problems.front());
  });
}

riffle_status riffle_compact(const char* path, const char* steps, const char* out_path,
                             const riffle_options* options, riffle_progress progress,
                             void* context) {
  return guarded([&] {
    compact_dataset(*posix_file_system(), path_from(path), or_all(steps),
                    path_from(out_path, "out_path"), options_or_defaults(options),
                    {progress, context});
  });
}
