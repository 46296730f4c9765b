#include "query/maintenance/catalog_recovery.h"

#include <algorithm>

#include "formats/dataset/bounds_file.h"
#include "formats/dataset/catalog_editor.h"
#include "formats/dataset/unlisted_steps.h"
#include "query/dataset/damage.h"

namespace riffle {
namespace {

std::string left_out(const DatasetDirectory& directory, const StepId& id, std::string_view why) {
  return concat(id == id.home() ? "" : concat("step ", id.step, " of "), directory.step_path(id),
                " is left out: ", why);
}

// Adds a step to a catalog that holds all later commits. Its logs may be damaged: what is left of
// them can be read only if it is listed.
void add_step(const DatasetDirectory& directory, const StepId& id, RecoveredCatalog& recovered) {
  const auto [manifest, entry] = directory.load_manifest(id);
  if (!recovered.catalog) {
    recovered.catalog = {manifest.writer, manifest.sequence, manifest.schema, {}, {}};
    recovered.catalog->version = manifest.version;
    directory.for_each_manifest(id.home(), [&](const LoadedManifest& loaded) {
      recovered.catalog->attributes = loaded.manifest.dataset_attributes;
    });
  }
  Catalog& catalog = *recovered.catalog;
  expect(catalog.find(id.step) == nullptr, "the step was written again later");
  expect(catalog.schema.difference(manifest.schema).empty(), "later steps have another schema");
  catalog.put(entry, manifest.version);
}

// A step that is still being copied must not take the place of a whole one.
void expect_all_files(const DatasetDirectory& directory, const Manifest& manifest) {
  FileSystem& files = directory.files();
  const auto expect_file = [&](const std::string& path, uint64_t size) {
    expect(files.kind(path) == PathKind::file && files.open(path)->size() >= size,
           "the step is listed already, and this attempt lacks some of its files");
  };
  for (const LogEntry& log : manifest.logs) {
    if (log.size > 0)
      expect_file(directory.log_path(manifest.id, log.place.file), log.place.file_end(log.size));
  }
  if (manifest.has_bounds)
    expect_file(directory.bounds_path(manifest.id), bounds_file_size(manifest));
}

void take_back(const DatasetDirectory& directory, const LoadedManifest& loaded, Catalog& catalog) {
  const Manifest& manifest = loaded.manifest;
  const StepId& id = manifest.id;
  expect(catalog.schema.difference(manifest.schema).empty(), "the dataset has another schema");
  if (const CatalogEntry* listed = catalog.find(id.step)) {
    uint64_t sequence = 0;
    damage_in([&] { sequence = directory.read_manifest(catalog, *listed).sequence; });
    expect(sequence < manifest.sequence,
           "the listed attempt seems later; to use this one, move that away and rebuild again");
    expect_all_files(directory, manifest);
    catalog.retire([&](const StepId& other) { return other.step == id.step; });
  }
  catalog.put(loaded.entry, manifest.version);
  if (manifest.sequence < catalog.sequence) return;
  catalog.sequence = manifest.sequence;
  catalog.attributes.set_all(manifest.dataset_attributes);
}

// The intact catalog, with the whole steps that it does not know of. Returns whether there are any.
bool extend_catalog(const DatasetDirectory& directory, RecoveredCatalog& result) {
  result = {directory.read_catalog(), {}};
  Catalog& catalog = *result.catalog;
  UnlistedSteps unlisted = find_unlisted_steps(directory, directory.list().steps, catalog);
  for (const StepId& id : unlisted.obsolete) {
    result.left_out.push_back(left_out(directory, id, "the step was dropped or written again"));
  }
  std::ranges::sort(unlisted.strays, {}, &StrayStep::sequence);
  bool extended = false;
  for (const StrayStep& stray : unlisted.strays) {
    const auto take_back_step = [&](const LoadedManifest& loaded) {
      const auto damage = damage_in([&] { take_back(directory, loaded, catalog); });
      if (damage) result.left_out.push_back(left_out(directory, loaded.entry.id, *damage));
      extended = extended || !damage;
    };
    if (const auto damage =
            damage_in([&] { directory.for_each_manifest(stray.id, take_back_step); })) {
      result.left_out.push_back(left_out(directory, stray.id, *damage));
    }
  }
  return extended;
}

}  // namespace

RecoveredCatalog recover_catalog(const DatasetDirectory& directory) {
  struct Commit {
    uint64_t sequence;
    StepId id;
  };
  RecoveredCatalog recovered;
  const auto or_leave_out = [&](const StepId& id, FunctionRef<void()> work) {
    if (const auto damage = damage_in(work)) {
      recovered.left_out.push_back(left_out(directory, id, *damage));
    }
  };

  // Manifests are read twice, so that only one is in memory at a time.
  std::vector<Commit> commits;
  for (const StepId& id : directory.list().steps) {
    or_leave_out(id, [&] {
      directory.for_each_manifest(id, [&](const LoadedManifest& loaded) {
        commits.push_back({loaded.manifest.sequence, loaded.entry.id});
      });
    });
  }
  std::ranges::sort(commits, [](const Commit& a, const Commit& b) {
    return std::pair(a.sequence, a.id.attempt) > std::pair(b.sequence, b.id.attempt);
  });
  for (const Commit& commit : commits) {
    or_leave_out(commit.id, [&] { add_step(directory, commit.id, recovered); });
  }
  std::ranges::sort(recovered.left_out);
  return recovered;
}

RecoveredCatalog rebuild_catalog(FileSystem& files, const std::string& path) {
  const DatasetDirectory directory(files, path);
  RecoveredCatalog result;
  const auto rebuild = [&] {
    bool differs = true;
    if (damage_in([&] { differs = extend_catalog(directory, result); })) {
      result = recover_catalog(directory);
    }
    if (!result.catalog) {
      fail(RIFFLE_DAMAGED, "cannot rebuild the catalog of ", path, ": no step has a sound manifest",
           result.left_out.empty() ? "" : "; " + result.left_out.front());
    }
    return differs;
  };
  if (!rebuild()) return result;
  replace_catalog(directory,
                  [&] {
                    rebuild();
                    return *result.catalog;
                  },
                  {[&] { free_debris(directory); }});
  directory.sync();
  return result;
}

}  // namespace riffle
