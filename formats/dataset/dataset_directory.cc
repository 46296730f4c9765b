#include "formats/dataset/dataset_directory.h"

#include <sys/random.h>

#include <algorithm>
#include <cerrno>

#include "formats/base/words.h"
#include "formats/dataset/sealed_file.h"

namespace riffle {
namespace {

constexpr size_t kHexDigits = 16;
constexpr std::string_view kLogPrefix = "log-";
constexpr std::string_view kSpillPrefix = "spill-";
constexpr std::string_view kMarkPrefix = "done-";
constexpr std::string_view kRebuild = "; 'riffle verify --rebuild-catalog' makes a new one";
constexpr int kMostTries = 100;
constexpr uint64_t kLargestSealedFile = 1024 * kMiB;

std::string hex(uint64_t id) {
  std::string digits(kHexDigits, '0');
  for (size_t i = kHexDigits; id != 0; id >>= 4) digits[--i] = "0123456789abcdef"[id & 15];
  return digits;
}

// The id that ends a name.
uint64_t trailing_id(std::string_view name) {
  uint64_t id = 0;
  if (name.size() >= kHexDigits) std::from_chars(name.end() - kHexDigits, name.end(), id, 16);
  return id;
}

std::string step_name(const StepId& id) {
  return id.is_bundled ? "steps-" + hex(id.attempt)
                       : concat("step-", id.step, ".", hex(id.attempt));
}
std::string page_name(uint64_t id) { return "page-" + hex(id); }
std::string editor_name(uint64_t id) { return "editor-" + hex(id); }
std::string staging_name(uint64_t id) { return "staging-" + hex(id); }
std::string trash_name(uint64_t id) { return "trash-" + hex(id); }

// A name is Riffle's only if Riffle would spell it the same.
std::optional<StepId> parse_step_name(std::string_view name) {
  if (const StepId bundle{0, trailing_id(name), true}; step_name(bundle) == name) return bundle;
  if (!name.starts_with("step-")) return std::nullopt;
  const StepId id{parse_number<int64_t>(name.substr(5, name.find('.') - 5)).value_or(0),
                  trailing_id(name)};
  return step_name(id) == name ? std::optional(id) : std::nullopt;
}

bool is_numbered(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) &&
         concat(prefix, parse_number<uint32_t>(name.substr(prefix.size())).value_or(0)) == name;
}

// Rethrows what went wrong with a catalog or manifest, naming it.
[[noreturn]] void rethrow_at(const Error& error, const std::string& file, std::string_view advice) {
  if (error.status() == RIFFLE_NEWER_FORMAT) fail(error.status(), file, ": ", error.what());
  if (error.status() == RIFFLE_NOT_FOUND) fail(RIFFLE_DAMAGED, file, " is missing", advice);
  if (error.status() != RIFFLE_DAMAGED) throw error;
  fail(RIFFLE_DAMAGED, file, " is damaged at offset 0: ", error.what(), advice);
}

template <typename Read>
auto naming_manifest(const DatasetDirectory& directory, const StepId& id, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    const bool is_whole_bundle = id.is_bundled && id == id.home();
    rethrow_at(
        error,
        (is_whole_bundle ? "" : concat("step ", id.step, ": ")) + directory.manifest_path(id), "");
  }
}

}  // namespace

// On NFS an open file goes stale when another node replaces it. Opening it again gives the new one.
Buffer read_sealed_file(FileSystem& files, const std::string& path) {
  for (int tries = 1;; ++tries) {
    try {
      const auto file = files.open(path);
      const uint64_t size = file->size();
      expect(size <= kLargestSealedFile, "it is impossibly large");
      Buffer bytes(size);
      bytes.resize(file->read(0, bytes));
      return bytes;
    } catch (const Error& error) {
      if (error.system_code() != ESTALE || tries == kMostTries) throw;
    }
  }
}

std::string DatasetDirectory::catalog_path() const { return path_ + "/catalog"; }

std::string DatasetDirectory::step_path(const StepId& id) const {
  return concat(path_, "/", step_name(id));
}

std::string DatasetDirectory::manifest_path(const StepId& id) const {
  return step_path(id) + "/manifest";
}

std::string DatasetDirectory::bounds_path(const StepId& id) const {
  return step_path(id) + "/bounds";
}

std::string DatasetDirectory::log_path(const StepId& id, uint32_t file) const {
  return concat(step_path(id), "/", kLogPrefix, file);
}

std::string DatasetDirectory::spill_path(const StepId& id, uint32_t rank) const {
  return concat(step_path(id), "/", kSpillPrefix, rank);
}

std::string DatasetDirectory::abandoned_path(const StepId& id) const {
  return step_path(id) + "/abandoned";
}

std::string DatasetDirectory::mark_path(const StepId& id, uint32_t rank) const {
  return concat(step_path(id), "/", kMarkPrefix, rank);
}

std::string DatasetDirectory::pending_path(const StepId& id) const {
  return step_path(id) + "/pending";
}

std::string DatasetDirectory::pages_path() const { return path_ + "/pages"; }

std::string DatasetDirectory::page_path(uint64_t id) const {
  return concat(pages_path(), "/", page_name(id));
}

std::string DatasetDirectory::editor_path(uint64_t id) const {
  return concat(pages_path(), "/", editor_name(id));
}

std::string DatasetDirectory::staging_path(uint64_t id) const {
  return concat(path_, "/", staging_name(id));
}

std::string DatasetDirectory::trash_path(uint64_t id) const {
  return concat(path_, "/", trash_name(id));
}

DirectoryListing DatasetDirectory::list() const {
  DirectoryListing listing;
  for (std::string& name : files_->list(path_)) {
    if (name == "catalog") {
      listing.has_catalog = true;
    } else if (const auto id = parse_step_name(name)) {
      listing.steps.push_back(*id);
    } else if (name == staging_name(trailing_id(name)) || name == trash_name(trailing_id(name))) {
      listing.staging.push_back(std::move(name));
    } else if (name != "pages" || files_->kind(pages_path()) != PathKind::directory) {
      listing.foreign.push_back(std::move(name));
    }
  }
  return listing;
}

PagesListing DatasetDirectory::list_pages() const {
  PagesListing listing;
  for (const std::string& name : files_->list(pages_path())) {
    const uint64_t id = trailing_id(name);
    if (name == page_name(id)) listing.pages.push_back(id);
    if (name == editor_name(id)) listing.editors.push_back(id);
  }
  return listing;
}

bool DatasetDirectory::has_marks(const StepId& id, size_t ranks) const {
  const auto is_mark = [](const std::string& name) { return is_numbered(name, kMarkPrefix); };
  return ranks == 1 ||
         static_cast<size_t>(std::ranges::count_if(files_->list(step_path(id)), is_mark)) + 1 >=
             ranks;
}

Catalog DatasetDirectory::read_catalog() const {
  for (int tries = 1;; ++tries) {
    Buffer file;
    Catalog catalog = read_head(file);
    try {
      read_pages(catalog, 0);
      return catalog;
    } catch (const Error& error) {
      // A page is removed once a later catalog does without it.
      if (error.status() != RIFFLE_DAMAGED || tries == kMostTries || has_catalog(file)) throw;
    }
  }
}

void DatasetDirectory::read_pages(Catalog& catalog, size_t first) const {
  if (first == catalog.pages.size()) return;
  std::vector<CatalogEntry> steps;
  for (const CatalogPage& page : std::span(catalog.pages).subspan(first)) {
    try {
      page.decode(read_sealed_file(*files_, page_path(page.id)), steps);
    } catch (const Error& error) {
      rethrow_at(error, page_path(page.id), kRebuild);
    }
  }
  catalog.steps.insert(catalog.steps.begin(), steps.begin(), steps.end());
  catalog.pages.resize(first);
}

Catalog DatasetDirectory::read_catalog_head() const {
  Buffer file;
  return read_head(file);
}

Catalog DatasetDirectory::read_head(Buffer& file) const {
  try {
    file = read_sealed_file(*files_, catalog_path());
    return Catalog::decode(file);
  } catch (const Error& error) {
    const PathKind kind = files_->kind(path_);
    if (kind == PathKind::missing) fail(RIFFLE_NOT_FOUND, "there is no dataset at ", path_);
    if (kind == PathKind::file) {
      fail(RIFFLE_NOT_FOUND, path_, " is a file; a dataset is a directory with a catalog");
    }
    const bool unreadable = error.status() == RIFFLE_NOT_FOUND || error.status() == RIFFLE_DAMAGED;
    const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
    if (unreadable && !text.starts_with(kCatalogMagic) && list().steps.empty()) {
      fail(RIFFLE_NOT_FOUND, path_, " is not a dataset: it has no catalog of Riffle's");
    }
    rethrow_at(error, catalog_path(), kRebuild);
  }
}

bool DatasetDirectory::has_catalog(Bytes file) const {
  return files_->kind(catalog_path()) == PathKind::file &&
         std::ranges::equal(read_sealed_file(*files_, catalog_path()), file);
}

ManifestFile DatasetDirectory::read_manifest_file(const StepId& id) const {
  return naming_manifest(*this, id, [&] {
    return ManifestFile(id.home(), read_sealed_file(*files_, manifest_path(id)));
  });
}

LoadedManifest DatasetDirectory::load_manifest(const StepId& id) const {
  const ManifestFile file = read_manifest_file(id);
  return naming_manifest(*this, id, [&] { return file.load(id.step); });
}

void DatasetDirectory::for_each_manifest(const StepId& home,
                                         FunctionRef<void(const LoadedManifest&)> visit) const {
  const ManifestFile file = read_manifest_file(home);
  // What `visit` throws is not the file's fault, so all are decoded once before.
  naming_manifest(*this, home, [&] { file.for_each([](const LoadedManifest&) {}); });
  file.for_each(visit);
}

Manifest DatasetDirectory::manifest_in(const ManifestFile& file, const Catalog& catalog,
                                       const CatalogEntry& entry) const {
  return naming_manifest(*this, entry.id, [&] {
    LoadedManifest loaded = file.load(entry.id.step);
    expect(loaded.entry.manifest_checksum == entry.manifest_checksum &&
               loaded.entry.records == entry.records &&
               loaded.manifest.schema.difference(catalog.schema).empty(),
           "it is not the one that the catalog lists");
    return std::move(loaded.manifest);
  });
}

Manifest DatasetDirectory::read_manifest(const Catalog& catalog, const CatalogEntry& entry) const {
  return manifest_in(read_manifest_file(entry.id), catalog, entry);
}

void DatasetDirectory::remove_marks(const StepId& id) const {
  const std::string directory = step_path(id);
  for (const std::string& name : files_->list(directory)) {
    if (is_numbered(name, kMarkPrefix) || name == "pending")
      files_->remove(concat(directory, "/", name));
  }
}

void DatasetDirectory::remove_logs(const StepId& id) const {
  const std::string directory = step_path(id);
  for (const std::string& name : files_->list(directory)) {
    if (is_numbered(name, kLogPrefix) || is_numbered(name, kSpillPrefix)) {
      files_->remove(concat(directory, "/", name));
    }
  }
}

void DatasetDirectory::remove_step(const StepId& id) const {
  const std::string directory = step_path(id);
  try {
    if (!files_->is_link(directory)) {
      // The manifest goes first, so that a half-removed step cannot be rebuilt into a catalog.
      files_->remove(manifest_path(id));
      remove_marks(id);
      remove_logs(id);
      files_->remove(bounds_path(id));
      files_->remove(abandoned_path(id));
    }
    files_->remove(directory);
  } catch (const Error& error) {
    if (error.status() != RIFFLE_NOT_FOUND && error.system_code() != ENOTEMPTY) throw;
  }
}

uint64_t random_id() {
  uint64_t id = 0;
  while (getrandom(&id, sizeof(id), 0) != sizeof(id)) {
    if (errno != EINTR) fail(RIFFLE_IO_ERROR, "the system gives no random numbers");
  }
  return id;
}

}  // namespace riffle
