#include "formats/dataset/catalog_editor.h"

#include <cerrno>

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

// Returns false if another editor came between.
bool try_replacing(const DatasetDirectory& directory, FunctionRef<Catalog()> prepare) {
  FileSystem& files = directory.files();
  const std::string staged = directory.staging_path(random_id());
  try {
    auto staging = files.create(staged, WriteMode::buffered);
    remove_other_stagings(directory, staged);
    const Buffer file = prepare().encode();
    const bool renamed = unless_vanished([&] {
      staging->write_all(0, file, staged);
      staging->sync();
      staging.reset();
      files.rename(staged, directory.catalog_path());
    });
    // Over a network, a rename that is sent twice finds its own source gone.
    return renamed || directory.has_catalog(file);
  } catch (...) {
    ignore_failure([&] { files.remove(staged); });
    throw;
  }
}

}  // namespace

void replace_catalog(const DatasetDirectory& directory, FunctionRef<Catalog()> prepare,
                     std::initializer_list<FunctionRef<void()>> ways_to_make_room) {
  constexpr int kMostTries = 100;
  const auto* make_room = ways_to_make_room.begin();
  for (int tries = 0; tries < kMostTries; ++tries) {
    prepare();
    try {
      if (try_replacing(directory, prepare)) return;
    } catch (const Error& error) {
      if (error.status() != RIFFLE_NO_SPACE || make_room == ways_to_make_room.end()) throw;
      directory.sync();
      (*make_room++)();
    }
  }
  fail(RIFFLE_DISPLACED, "other jobs keep changing ", directory.path(), "; stop them and retry");
}

}  // namespace riffle
