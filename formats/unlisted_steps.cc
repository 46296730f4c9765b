#include "formats/unlisted_steps.h"

#include <algorithm>
#include <set>

namespace riffle {
namespace {

bool was_written_again(const DatasetDirectory& directory, const Catalog& catalog,
                       const Manifest& manifest) {
  const CatalogEntry* listed = catalog.find(manifest.id.step);
  bool again = false;
  if (listed == nullptr) return again;
  ignore_failure(
      [&] { again = directory.read_manifest(catalog, *listed).sequence > manifest.sequence; });
  return again;
}

UnlistedSteps unlisted_now(const DatasetDirectory& directory, std::span<const StepId> present) {
  return find_unlisted_steps(directory, present, directory.read_catalog());
}

void abandon(const DatasetDirectory& directory, const StepId& id) {
  directory.files().create(directory.abandoned_path(id), WriteMode::buffered);
  if (!unlisted_now(directory, {&id, 1}).unfinished.empty()) directory.remove_logs(id);
}

}  // namespace

UnlistedSteps find_unlisted_steps(const DatasetDirectory& directory,
                                  std::span<const StepId> present, const Catalog& catalog) {
  const std::set<StepId> obsolete(catalog.obsolete.begin(), catalog.obsolete.end());
  UnlistedSteps found;
  for (const StepId& id : present) {
    if (catalog.lists(id)) continue;
    try {
      if (obsolete.contains(id)) {
        found.obsolete.push_back(id);
      } else if (const Manifest manifest = directory.load_manifest(id).manifest;
                 was_written_again(directory, catalog, manifest)) {
        found.obsolete.push_back(id);
      } else {
        found.strays.push_back({id, manifest.writer, manifest.sequence});
      }
    } catch (const Error& error) {
      // No writer makes a link, and the archive behind one may merely be offline.
      if (error.status() == RIFFLE_DAMAGED && !directory.files().is_link(directory.step_path(id))) {
        found.unfinished.push_back(id);
      }
    }
  }
  std::ranges::sort(found.strays, {}, &StrayStep::id);
  return found;
}

void free_debris(const DatasetDirectory& directory) noexcept {
  ignore_failure([&] {
    const UnlistedSteps unlisted = unlisted_now(directory, directory.list().steps);
    for (const StepId& id : unlisted.obsolete) directory.clear_step(id);
    for (const StepId& id : unlisted.unfinished) ignore_failure([&] { abandon(directory, id); });
  });
}

}  // namespace riffle
