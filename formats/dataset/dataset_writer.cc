#include "formats/dataset/dataset_writer.h"

#include <algorithm>

#include "formats/dataset/catalog_editor.h"
#include "formats/dataset/sealed_file.h"

namespace riffle {

DatasetWriter::DatasetWriter(const DatasetDirectory& directory, KeyedSchema schema,
                             IfExists if_exists, std::optional<int64_t> resume_after)
    : directory_(directory), schema_(std::move(schema)) {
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
  strays_ = std::move(unlisted.strays);
  next_ = published_ = {sequence_, resume_after};
}

DatasetWriter::DatasetWriter(const DatasetDirectory& directory, uint64_t writer)
    : directory_(directory), writer_(writer) {
  const std::vector<StepId> present = directory_.list().steps;
  strays_ = find_unlisted_steps(directory_, present, own(directory_.read_catalog())).strays;
  std::erase_if(strays_, [=](const StrayStep& stray) { return stray.writer == writer; });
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

Catalog DatasetWriter::own(Catalog catalog) const {
  if (catalog.writer == writer_) return catalog;
  fail(RIFFLE_DISPLACED, "another job has opened ", directory_.path(),
       " for writing; this one can commit nothing more");
}

void DatasetWriter::begin(int64_t step, bool is_bundled, StepId& id) const {
  check_ownership();
  id = {step, random_id(), is_bundled};
  directory_.files().make_directory(directory_.step_path(id), Access::like_parent);
}

void DatasetWriter::add(Manifest& manifest, Commit& commit, bool is_staged) {
  const bool is_first = commit.entries.empty();
  const bool has_attributes = is_first || added_changes_ != attribute_changes_;
  manifest.writer = writer_;
  manifest.sequence = ++sequence_;
  manifest.schema = schema_;
  manifest.dataset_attributes = has_attributes ? attributes_ : Values();
  if (is_staged && is_first) manifest.succession = next_;
  if (!manifest.adds_up()) {
    fail(RIFFLE_INTERNAL_ERROR, "the logs do not hold the ", manifest.records, " records appended");
  }
  Buffer file = manifest.encode();
  const CatalogEntry entry{manifest.id, manifest.time, manifest.records, sealed_checksum(file)};
  Values attributes = manifest.dataset_attributes;
  commit.entries.reserve(std::bit_ceil(commit.entries.size() + 1));
  ManifestFile::add(manifest.id, std::move(file), commit.manifests);

  // Nothing fails from here on, so a failure has left the commit's earlier steps as they were.
  commit.entries.push_back(entry);
  commit.sequence = sequence_;
  if (is_first) commit.succession = next_;
  if (has_attributes) commit.attributes = std::move(attributes);
  commit.attribute_changes = added_changes_ = attribute_changes_;
  next_ = {sequence_, {}};
}

void DatasetWriter::rewind() { next_ = published_; }

Catalog DatasetWriter::catalog_with(const Commit& commit) const {
  const std::optional<int64_t> resume_after = commit.succession.resume_after;
  const auto is_replaced = [&](int64_t step) {
    return (resume_after && step > *resume_after) ||
           std::ranges::binary_search(commit.entries, step, {},
                                      [](const CatalogEntry& entry) { return entry.id.step; });
  };
  Catalog catalog = own(directory_.read_catalog_head());
  const bool replaces = resume_after || !catalog.ends_before(commit.entries.front().id.step);
  if (replaces && !catalog.pages.empty()) catalog = own(directory_.read_catalog());
  if (directory_.files().kind(directory_.abandoned_path(commit.home)) != PathKind::missing) {
    fail(RIFFLE_NO_SPACE, "the disk was full, and another job removed this step's logs for room");
  }
  forget_removed_steps(directory_, catalog);
  std::erase(catalog.obsolete, commit.home);
  if (replaces) {
    catalog.retire(
        [&](const StepId& id) { return id.home() != commit.home && is_replaced(id.step); });
  }
  for (const StrayStep& stray : strays_) {
    if (std::ranges::all_of(stray.steps, is_replaced)) catalog.obsolete.push_back(stray.id);
  }
  for (const CatalogEntry& entry : commit.entries) catalog.put(entry, kFormatVersion);
  catalog.attributes = commit.attributes;
  catalog.sequence = commit.sequence;
  return catalog;
}

void DatasetWriter::enter(const Commit& commit, FunctionRef<Catalog()> prepare) {
  directory_.sync_step(commit.home);
  directory_.sync();
  std::vector<StepId> obsolete;
  replace_catalog(directory_, [&] {
    Catalog catalog = prepare();
    obsolete = catalog.obsolete;
    return catalog;
  });
  published_ = {commit.sequence, {}};
  directory_.sync();
  published_changes_ = commit.attribute_changes;
  for (const StepId& id : obsolete) directory_.clear_step(id);
  removed_steps_ = !obsolete.empty();
}

void DatasetWriter::publish(const Commit& commit) {
  directory_.sync_step(commit.home);
  directory_.files().write_file(directory_.manifest_path(commit.home), commit.manifests);
  enter(commit, [&] { return catalog_with(commit); });
}

bool DatasetWriter::publish_if_next(const Commit& commit) {
  struct NotNext {};
  try {
    enter(commit, [&] {
      const uint64_t sequence = own(directory_.read_catalog_head()).sequence;
      if (sequence < commit.succession.follows || sequence >= commit.sequence) throw NotNext();
      return catalog_with(commit);
    });
    return true;
  } catch (const NotNext&) {
    return false;
  }
}

void DatasetWriter::discard(const StepId& first) const noexcept {
  // Over a network, a rename can take effect and still report a failure.
  ignore_failure([&] {
    if (!std::ranges::binary_search(directory_.read_catalog().homes(), first.home()))
      directory_.clear_step(first);
  });
}

StepId DatasetWriter::begin_step(int64_t step) {
  begin(step, false, uncommitted_.emplace());
  return *uncommitted_;
}

void DatasetWriter::commit(Manifest& manifest) {
  rewind();
  Commit commit{manifest.id};
  add(manifest, commit);
  publish(commit);
  uncommitted_.reset();
}

void DatasetWriter::discard() noexcept {
  if (uncommitted_) discard(*std::exchange(uncommitted_, std::nullopt));
}

void DatasetWriter::close() {
  if (std::exchange(removed_steps_, false)) prune_catalog(directory_);
  if (published_changes_ == attribute_changes_) return;
  replace_catalog(directory_, [&] {
    Catalog catalog = own(directory_.read_catalog_head());
    catalog.attributes = attributes_;
    return catalog;
  });
  directory_.sync();
  published_changes_ = attribute_changes_;
}

}  // namespace riffle
