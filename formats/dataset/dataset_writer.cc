#include "formats/dataset/dataset_writer.h"

#include <algorithm>

#include "formats/dataset/catalog_editor.h"
#include "formats/dataset/sealed_file.h"
#include "formats/dataset/unlisted_steps.h"

namespace riffle {

DatasetWriter::DatasetWriter(const DatasetDirectory& directory, KeyedSchema schema,
                             IfExists if_exists, std::optional<int64_t> resume_after)
    : directory_(directory), schema_(std::move(schema)), resume_after_(resume_after) {
  FileSystem& files = directory_.files();
  const std::string& path = directory_.path();
  if (!files.make_directory(path, Access::by_umask) && files.kind(path) != PathKind::directory) {
    fail(RIFFLE_EXISTS, path, " exists and is not a dataset; choose another path");
  }

  // The listing precedes our commit, so it holds nothing of a job that displaces us in turn.
  UnlistedSteps unlisted;
  const auto prepare = [&] {
    const DirectoryListing listing = directory_.list();
    Catalog catalog = opening_catalog(if_exists, listing);
    unlisted = find_unlisted_steps(directory_, listing.steps, catalog);
    for (const StrayStep& stray : unlisted.strays) {
      catalog.sequence = std::max(catalog.sequence, stray.sequence);
    }
    sequence_ = catalog.sequence;
    attributes_ = catalog.attributes;
    return catalog;
  };
  const auto clear_obsolete = [&] {
    for (const StepId& id : unlisted.obsolete) directory_.clear_step(id);
  };
  replace_catalog(directory_, prepare, {[&] { free_debris(directory_); }, clear_obsolete});
  directory_.sync();
  // Even if the directory was there: the job that made it may have died before this.
  files.sync_directory(parent_path(path));

  clear_obsolete();
  removed_steps_ = !unlisted.obsolete.empty();
  for (const StepId& id : unlisted.unfinished) directory_.clear_step(id);
  for (const StrayStep& stray : unlisted.strays) strays_.push_back(stray.id);
}

Catalog DatasetWriter::opening_catalog(IfExists if_exists, const DirectoryListing& listing) const {
  const std::string& path = directory_.path();
  Catalog fresh{writer_, 0, schema_, {}, {}};
  if (!listing.has_catalog && listing.steps.empty()) {
    if (listing.foreign.empty()) return fresh;
    fail(RIFFLE_EXISTS, path, " is not a dataset, and holds other files such as '",
         listing.foreign.front(), "'; choose another path");
  }
  if (if_exists == IfExists::error) {
    fail(RIFFLE_EXISTS, path, " already exists; set if_exists to append or overwrite");
  }

  Catalog old;
  try {
    old = directory_.read_catalog();
  } catch (const Error& error) {
    if (error.status() == RIFFLE_NOT_FOUND) fail(RIFFLE_EXISTS, error.what());
    if (error.status() != RIFFLE_DAMAGED || if_exists != IfExists::overwrite) throw;
  }
  if (if_exists == IfExists::overwrite) {
    fresh.sequence = old.sequence;
    fresh.obsolete = listing.steps;
    return fresh;
  }
  if (const std::string difference = old.schema.difference(schema_); !difference.empty()) {
    fail(RIFFLE_MISMATCH, "cannot append to ", path, ": in its schema ", difference);
  }
  old.writer = writer_;
  return old;
}

Catalog DatasetWriter::current_catalog() const {
  Catalog catalog = directory_.read_catalog();
  if (catalog.writer != writer_) {
    fail(RIFFLE_DISPLACED, "another job has opened ", directory_.path(),
         " for writing; this one can commit nothing more");
  }
  catalog.attributes = attributes_;
  return catalog;
}

StepId DatasetWriter::begin_step(int64_t step) {
  check_ownership();
  uncommitted_ = StepId{step, random_id()};
  directory_.files().make_directory(directory_.step_path(*uncommitted_), Access::like_parent);
  return *uncommitted_;
}

Catalog DatasetWriter::catalog_with(const CatalogEntry& entry) const {
  Catalog catalog = current_catalog();
  FileSystem& files = directory_.files();
  if (files.kind(directory_.abandoned_path(entry.id)) != PathKind::missing) {
    fail(RIFFLE_NO_SPACE, "the disk was full, and another job removed this step's logs for room");
  }
  forget_removed_steps(directory_, catalog);
  std::erase(catalog.obsolete, entry.id);
  const auto is_replaced = [&](const StepId& id) {
    return id != entry.id &&
           (id.step == entry.id.step || (resume_after_ && id.step > *resume_after_));
  };
  catalog.retire(is_replaced);
  std::ranges::copy_if(strays_, std::back_inserter(catalog.obsolete), is_replaced);
  catalog.put(entry, kFormatVersion);
  catalog.sequence = sequence_;
  return catalog;
}

void DatasetWriter::commit(Manifest& manifest) {
  manifest.writer = writer_;
  manifest.sequence = ++sequence_;
  manifest.schema = schema_;
  manifest.dataset_attributes = attributes_;
  if (!manifest.adds_up()) {
    fail(RIFFLE_INTERNAL_ERROR, "the logs do not hold the ", manifest.records, " records appended");
  }
  const Buffer file = manifest.encode();
  directory_.files().write_file(directory_.manifest_path(manifest.id), file);
  directory_.files().sync_directory(directory_.step_path(manifest.id));
  directory_.sync();

  const CatalogEntry entry{manifest.id, manifest.time, manifest.records, sealed_checksum(file)};
  std::vector<StepId> obsolete;
  replace_catalog(directory_, [&] {
    Catalog catalog = catalog_with(entry);
    obsolete = catalog.obsolete;
    return catalog;
  });
  uncommitted_.reset();
  resume_after_.reset();
  directory_.sync();
  attributes_changed_ = false;
  for (const StepId& id : obsolete) directory_.clear_step(id);
  removed_steps_ = !obsolete.empty();
}

void DatasetWriter::discard() noexcept {
  if (!uncommitted_) return;
  // Over a network, a rename can take effect and still report a failure.
  ignore_failure([&] {
    if (!directory_.read_catalog().lists(*uncommitted_)) directory_.clear_step(*uncommitted_);
  });
  uncommitted_.reset();
}

void DatasetWriter::close() {
  if (std::exchange(removed_steps_, false)) prune_catalog(directory_);
  if (!attributes_changed_) return;
  replace_catalog(directory_, [&] { return current_catalog(); });
  directory_.sync();
  attributes_changed_ = false;
}

}  // namespace riffle
