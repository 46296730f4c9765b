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

std::string step_name(const StepId& id) { return concat("step-", id.step, ".", hex(id.attempt)); }
std::string staging_name(uint64_t id) { return "staging-" + hex(id); }
std::string trash_name(uint64_t id) { return "trash-" + hex(id); }

// A name is Riffle's only if Riffle would spell it the same.
std::optional<StepId> parse_step_name(std::string_view name) {
  if (!name.starts_with("step-")) return std::nullopt;
  const StepId id{parse_number<int64_t>(name.substr(5, name.find('.') - 5)).value_or(0),
                  trailing_id(name)};
  return step_name(id) == name ? std::optional(id) : std::nullopt;
}

bool is_numbered(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) &&
         concat(prefix, parse_number<uint32_t>(name.substr(prefix.size())).value_or(0)) == name;
}

// On NFS an open file goes stale when another node replaces it. Opening it again gives the new one.
Buffer read_whole(FileSystem& files, const std::string& path) {
  constexpr int kMostTries = 100;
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

// Rethrows what went wrong with a catalog or manifest, naming it.
[[noreturn]] void rethrow_at(const Error& error, const std::string& file, std::string_view advice) {
  if (error.status() == RIFFLE_NEWER_FORMAT) fail(error.status(), file, ": ", error.what());
  if (error.status() == RIFFLE_NOT_FOUND) fail(RIFFLE_DAMAGED, file, " is missing", advice);
  if (error.status() != RIFFLE_DAMAGED) throw error;
  fail(RIFFLE_DAMAGED, file, " is damaged at offset 0: ", error.what(), advice);
}

}  // namespace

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
    } else {
      listing.foreign.push_back(std::move(name));
    }
  }
  return listing;
}

Catalog DatasetDirectory::read_catalog() const {
  Buffer file;
  try {
    file = read_whole(*files_, catalog_path());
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
    rethrow_at(error, catalog_path(), "; 'riffle verify --rebuild-catalog' makes a new one");
  }
}

bool DatasetDirectory::has_catalog(Bytes file) const {
  return files_->kind(catalog_path()) == PathKind::file &&
         std::ranges::equal(read_whole(*files_, catalog_path()), file);
}

LoadedManifest DatasetDirectory::load_manifest(const StepId& id) const {
  try {
    const Buffer file = read_whole(*files_, manifest_path(id));
    Manifest manifest = Manifest::decode(file);
    expect(manifest.id == id, "it belongs to another step");
    const CatalogEntry entry{id, manifest.time, manifest.records, sealed_checksum(file)};
    return {std::move(manifest), entry};
  } catch (const Error& error) {
    rethrow_at(error, concat("step ", id.step, ": ", manifest_path(id)), "");
  }
}

Manifest DatasetDirectory::read_manifest(const Catalog& catalog, const CatalogEntry& entry) const {
  LoadedManifest loaded = load_manifest(entry.id);
  if (loaded.entry.manifest_checksum != entry.manifest_checksum ||
      loaded.entry.records != entry.records ||
      !loaded.manifest.schema.difference(catalog.schema).empty()) {
    rethrow_at(Error(RIFFLE_DAMAGED, "it is not the one that the catalog lists"),
               concat("step ", entry.id.step, ": ", manifest_path(entry.id)), "");
  }
  return std::move(loaded.manifest);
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
