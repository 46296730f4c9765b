#include "query/maintenance/verify.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "formats/dataset/unlisted_steps.h"
#include "query/dataset/damage.h"
#include "query/dataset/step_choice.h"
#include "query/maintenance/catalog_recovery.h"
#include "query/maintenance/file_audit.h"
#include "query/maintenance/run_audit.h"
#include "query/maintenance/summary_audit.h"

namespace riffle {
namespace {

class Verifier {
 public:
  Verifier(DatasetDirectory directory, Progress progress, size_t memory)
      : directory_(std::move(directory)), progress_(progress), memory_(memory) {}

  VerifyReport run(std::string_view steps) {
    Catalog catalog;
    if (const auto damage = damage_in([&] { catalog = directory_.read_catalog(); })) {
      report_.problems.push_back(*damage);
      check_without_catalog(steps);
    } else {
      report_.bytes = directory_.files().open(directory_.catalog_path())->size();
      const std::vector<CatalogEntry> chosen = choose_steps(catalog, steps);
      check_steps(catalog, chosen);
      name_strays(chosen.size() == catalog.steps.size() ? report_.problems : report_.notes);
    }
    return std::move(report_);
  }

 private:
  // A job that is alive or was killed can leave one whole step unlisted. Several of one job, or a
  // newer one of a job that the catalog does not know, show that the catalog is out of date.
  void name_strays(std::vector<std::string>& problems) {
    const std::vector<StepId> present = directory_.list().steps;
    const Catalog catalog = directory_.read_catalog();
    const std::vector<StrayStep> strays = find_unlisted_steps(directory_, present, catalog).strays;
    std::map<uint64_t, size_t> strays_of_writer;
    for (const StrayStep& stray : strays) ++strays_of_writer[stray.writer];
    for (const StrayStep& stray : strays) {
      const bool newer = stray.sequence > catalog.sequence;
      const bool is_rival = !newer && catalog.find(stray.steps.back()) != nullptr;
      const bool outdated = (strays_of_writer[stray.writer] > 1 && !is_rival) ||
                            (newer && stray.writer != catalog.writer);
      (outdated ? problems : report_.notes)
          .push_back(concat("step ", stray.steps.back(), ": ", directory_.step_path(stray.id),
                            " is whole, but the catalog ",
                            is_rival ? "lists another attempt; move away the one you do not want"
                                     : "does not list it",
                            "; 'riffle verify --rebuild-catalog' takes ",
                            is_rival ? "the other" : "it back"));
    }
  }

  // The damage is certain by now, so a failure to find the steps must not hide it.
  void check_without_catalog(std::string_view steps) {
    RecoveredCatalog recovered;
    std::vector<CatalogEntry> chosen;
    ignore_failure([&] {
      recovered = recover_catalog(directory_);
      if (recovered.catalog) chosen = choose_steps(*recovered.catalog, steps);
    });
    for (const std::string& line : recovered.left_out) report_.problems.push_back(line);
    if (recovered.catalog) check_steps(*recovered.catalog, chosen);
  }

  void check_steps(const Catalog& catalog, std::span<const CatalogEntry> steps) {
    uint64_t records = 0;
    for (const CatalogEntry& entry : steps) records += entry.records;
    progress_.start(records);
    records = 0;
    for (const CatalogEntry& entry : steps) {
      check_current(catalog, entry);
      progress_.reach(records += entry.records);
    }
  }

  // A step's files vanish when it is replaced or dropped, so problems count only if it is still
  // listed afterwards. If it was replaced, its successor is checked instead.
  void check_current(const Catalog& catalog, CatalogEntry entry) {
    VerifyReport found = check_step(catalog, entry);
    while (!found.problems.empty()) {
      Catalog now;
      if (damage_in([&] { now = directory_.read_catalog(); }) || now.lists(entry.id)) break;
      if (now.find(entry.id.step) == nullptr) return;
      entry = *now.find(entry.id.step);
      found = check_step(now, entry);
    }
    ++report_.steps;
    report_.records += entry.records;
    report_.bytes += found.bytes;
    // Several checks can meet the same missing file.
    std::unordered_set<std::string_view> seen;
    for (const std::string& problem : found.problems) {
      if (seen.insert(problem).second) report_.problems.push_back(problem);
    }
  }

  VerifyReport check_step(const Catalog& catalog, const CatalogEntry& entry) {
    VerifyReport found;
    Manifest manifest;
    const std::string path = directory_.manifest_path(entry.id);
    try {
      manifest = directory_.read_manifest(catalog, entry);
      found.bytes =
          entry.id.is_bundled ? manifest.encode().size() : directory_.files().open(path)->size();
    } catch (const Error& error) {
      found.problems.push_back(problem_line(entry.id.step, error));
      return found;
    }
    if (std::bit_cast<uint64_t>(manifest.time) != std::bit_cast<uint64_t>(entry.time)) {
      found.problems.push_back(concat("step ", entry.id.step, ": ", path,
                                      " is damaged at offset 0: the catalog has another time"));
    }
    StepAudit audit(directory_, manifest, found.problems);
    found.bytes += audit_files(audit);
    found.bytes += audit_log_bounds(audit);
    audit_runs(audit, memory_, progress_);
    return found;
  }

  DatasetDirectory directory_;
  Progress progress_;
  size_t memory_;
  VerifyReport report_;
};

}  // namespace

VerifyReport verify_dataset(FileSystem& files, const std::string& path, std::string_view steps,
                            Progress progress, size_t memory) {
  return Verifier({files, path}, progress, memory).run(steps);
}

}  // namespace riffle
