#include "formats/dataset/catalog_editor.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <thread>

namespace riffle {
namespace {

// Runs `work`, and returns false if something that it needs has vanished.
bool unless_vanished(FunctionRef<void()> work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (error.status() != RIFFLE_NOT_FOUND && error.system_code() != ESTALE) throw;
    return false;
  }
}

// Version 1.0 stages its catalog in a directory. Renaming that stops any new commit from there, and
// removing the staged catalog stops one whose rename has already looked its path up.
void remove_staging_directory(const DatasetDirectory& directory, const std::string& path) {
  FileSystem& files = directory.files();
  const std::string trash = directory.trash_path(random_id());
  unless_vanished([&] { files.rename(path, trash); });
  // Another user's may not be ours to empty, and must not lock us out for ever.
  if (files.may_empty(trash)) files.remove(trash + "/catalog");
  ignore_failure([&] { files.remove(trash); });
}

void remove_other_stagings(const DatasetDirectory& directory, const std::string& own) {
  FileSystem& files = directory.files();
  for (const std::string& name : directory.list().staging) {
    const std::string other = concat(directory.path(), "/", name);
    if (other == own) continue;
    if (files.kind(other) == PathKind::directory && !files.is_link(other)) {
      remove_staging_directory(directory, other);
    } else {
      files.remove(other);
    }
  }
}

// Moves the steps to a new page, if there are enough. Sixteen pages of about one size become one,
// so that there are few, and each step is written again only a few times.
void page_out(const DatasetDirectory& directory, Catalog& catalog) {
  constexpr size_t kLeastSteps = 128;
  constexpr size_t kMergedPages = 16;
  if (catalog.version == 1 || catalog.steps.size() < kLeastSteps) return;
  const auto level_of = [](uint64_t steps) {
    return (std::bit_width(steps / kLeastSteps) + 3) / 4;
  };
  const auto is_no_larger = [&](const CatalogPage& page) {
    return level_of(page.steps) <= level_of(catalog.steps.size());
  };
  while (catalog.pages.size() >= kMergedPages - 1 &&
         std::ranges::all_of(std::span(catalog.pages).last(kMergedPages - 1), is_no_larger)) {
    directory.read_pages(catalog, catalog.pages.size() - (kMergedPages - 1));
  }
  FileSystem& files = directory.files();
  if (catalog.pages.empty()) {
    files.make_directory(directory.pages_path(), Access::like_parent);
    directory.sync();
  }
  const Buffer file = CatalogPage::encode(catalog.steps);
  catalog.pages.push_back(
      {random_id(), sealed_checksum(file), catalog.steps.size(), catalog.steps.back().id.step});
  catalog.steps.clear();
  files.write_file(directory.page_path(catalog.pages.back().id), file);
  files.sync_directory(directory.pages_path());
}

// One try at replacing the catalog.
class Edit {
 public:
  explicit Edit(const DatasetDirectory& directory)
      : directory_(directory), files_(directory.files()), staged_(directory.staging_path(id_)) {}
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;
  ~Edit() {
    if (!is_renamed_) ignore_failure([&] { files_.remove(staged_); });
    if (is_named_) ignore_failure([&] { files_.remove(directory_.editor_path(id_)); });
  }

  // Returns false if another editor came between.
  bool run(FunctionRef<Catalog()> prepare, bool has_pages) {
    auto staging = files_.create(staged_, WriteMode::buffered);
    if (has_pages || has_directory_of_pages()) displace_named_editors();
    if (!has_pages) remove_other_stagings(directory_, staged_);
    Catalog catalog = prepare();
    if (!is_named_ && has_directory_of_pages()) return false;
    try {
      page_out(directory_, catalog);
    } catch (const Error& error) {
      if (error.status() == RIFFLE_DAMAGED && files_.kind(staged_) == PathKind::missing)
        return false;
      throw;
    }
    const Buffer file = catalog.encode();
    is_renamed_ = unless_vanished([&] {
      staging->write_all(0, file, staged_);
      staging->sync();
      staging.reset();
      files_.rename(staged_, directory_.catalog_path());
    });
    // Over a network, a rename that is sent twice finds its own source gone.
    if (!is_renamed_ && !directory_.has_catalog(file)) return false;
    ignore_failure([&] { remove_old_pages(catalog); });
    return true;
  }

 private:
  bool has_directory_of_pages() const {
    return files_.kind(directory_.pages_path()) == PathKind::directory;
  }

  void displace_named_editors() {
    is_named_ = true;
    files_.create(directory_.editor_path(id_), WriteMode::buffered);
    PagesListing listing = directory_.list_pages();
    for (const uint64_t other : listing.editors) {
      if (other == id_) continue;
      files_.remove(directory_.staging_path(other));
      files_.remove(directory_.editor_path(other));
    }
    old_pages_ = std::move(listing.pages);
  }

  // Any editor that could list one of them has been displaced.
  void remove_old_pages(const Catalog& catalog) {
    for (const CatalogPage& page : catalog.pages) std::erase(old_pages_, page.id);
    if (!old_pages_.empty()) directory_.sync();
    for (const uint64_t page : old_pages_) files_.remove(directory_.page_path(page));
  }

  const DatasetDirectory& directory_;
  FileSystem& files_;
  uint64_t id_ = random_id();
  std::string staged_;
  bool is_named_ = false;
  bool is_renamed_ = false;
  std::vector<uint64_t> old_pages_;
};

// Editors that try again at once can displace each other for ever. Each waits for a random time,
// whose bound doubles with its failures.
void back_off(int failures, std::chrono::nanoseconds one_try) {
  constexpr std::chrono::nanoseconds kLongestPause = std::chrono::seconds(2);
  constexpr int kMostDoublings = 6;
  const auto bound = std::min(one_try * (1 << std::min(failures, kMostDoublings)), kLongestPause);
  std::this_thread::sleep_for(std::chrono::nanoseconds(random_id() % (bound.count() + 1)));
}

}  // namespace

void replace_catalog(const DatasetDirectory& directory, FunctionRef<Catalog()> prepare,
                     std::initializer_list<FunctionRef<void()>> ways_to_make_room) {
  constexpr int kMostTries = 100;
  const auto* make_room = ways_to_make_room.begin();
  for (int tries = 0; tries < kMostTries; ++tries) {
    const bool has_pages = !prepare().pages.empty();
    try {
      const auto start = std::chrono::steady_clock::now();
      if (Edit(directory).run(prepare, has_pages)) return;
      back_off(tries, std::chrono::steady_clock::now() - start);
    } catch (const Error& error) {
      if (error.status() != RIFFLE_NO_SPACE || make_room == ways_to_make_room.end()) throw;
      directory.sync();
      (*make_room++)();
    }
  }
  fail(RIFFLE_DISPLACED, "other jobs keep changing ", directory.path(), "; stop them and retry");
}

}  // namespace riffle
