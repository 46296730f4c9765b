#include "formats/dataset/unlisted_steps.h"

#include <algorithm>
#include <set>

#include "formats/dataset/catalog_editor.h"

namespace riffle {
namespace {

// Only one job's sequences can be compared: a copy may hold the steps of unrelated jobs.
bool was_written_again(const DatasetDirectory& directory, const Catalog& catalog,
                       const Manifest& manifest) {
  const CatalogEntry* listed = catalog.find(manifest.id.step);
  bool again = false;
  if (listed == nullptr) return again;
  ignore_failure([&] {
    const Manifest other = directory.read_manifest(catalog, *listed);
    again = other.writer == manifest.writer && other.sequence > manifest.sequence;
  });
  return again;
}

UnlistedSteps unlisted_now(const DatasetDirectory& directory, std::span<const StepId> present) {
  return find_unlisted_steps(directory, present, directory.read_catalog());
}

// Renaming needs no room, and a job that is alive then fails to write its manifest.
void move_away_and_remove(const DatasetDirectory& directory, const StepId& id) {
  FileSystem& files = directory.files();
  const StepId moved{id.step, random_id(), id.is_bundled};
  files.rename(directory.step_path(id), directory.step_path(moved));
  if (files.kind(directory.manifest_path(moved)) == PathKind::missing) {
    return directory.remove_step(moved);
  }
  files.rename(directory.step_path(moved), directory.step_path(id));
}

void abandon(const DatasetDirectory& directory, const StepId& id) {
  try {
    directory.files().create(directory.abandoned_path(id), WriteMode::buffered);
  } catch (const Error& error) {
    if (error.status() != RIFFLE_NO_SPACE) throw;
    return move_away_and_remove(directory, id);
  }
  if (!unlisted_now(directory, {&id, 1}).unfinished.empty()) directory.remove_logs(id);
}

}  // namespace

UnlistedSteps find_unlisted_steps(const DatasetDirectory& directory,
                                  std::span<const StepId> present, const Catalog& catalog) {
  const std::set<StepId> obsolete(catalog.obsolete.begin(), catalog.obsolete.end());
  const std::vector<StepId> listed = catalog.homes();
  UnlistedSteps found;
  for (const StepId& id : present) {
    if (std::ranges::binary_search(listed, id)) continue;
    try {
      StrayStep stray{id};
      bool is_obsolete = true;
      const auto add = [&](const LoadedManifest& loaded) {
        stray.writer = loaded.manifest.writer;
        stray.sequence = loaded.manifest.sequence;
        stray.steps.push_back(loaded.entry.id.step);
        is_obsolete = is_obsolete && was_written_again(directory, catalog, loaded.manifest);
      };
      if (!obsolete.contains(id)) directory.for_each_manifest(id, add);
      if (is_obsolete) {
        found.obsolete.push_back(id);
      } else {
        found.strays.push_back(std::move(stray));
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

void forget_removed_steps(const DatasetDirectory& directory, Catalog& catalog) {
  std::erase_if(catalog.obsolete, [&](const StepId& id) {
    bool gone = false;
    ignore_failure(
        [&] { gone = directory.files().kind(directory.manifest_path(id)) == PathKind::missing; });
    return gone;
  });
}

void prune_catalog(const DatasetDirectory& directory) noexcept {
  ignore_failure([&] {
    directory.sync();
    replace_catalog(directory, [&] {
      Catalog catalog = directory.read_catalog_head();
      forget_removed_steps(directory, catalog);
      return catalog;
    });
  });
}

void free_debris(const DatasetDirectory& directory) noexcept {
  ignore_failure([&] {
    const UnlistedSteps unlisted = unlisted_now(directory, directory.list().steps);
    for (const StepId& id : unlisted.obsolete) directory.clear_step(id);
    for (const StepId& id : unlisted.unfinished) ignore_failure([&] { abandon(directory, id); });
  });
}

}  // namespace riffle
