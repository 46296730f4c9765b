#include "query/maintenance/drop.h"

#include <algorithm>

#include "formats/dataset/catalog_editor.h"
#include "formats/dataset/unlisted_steps.h"
#include "query/dataset/step_choice.h"

namespace riffle {
namespace {

// Needs no manifest, as damaged steps are among those that people drop. What lies behind a link
// does not count, since it stays.
uint64_t size_of_files(FileSystem& files, const std::string& directory) {
  uint64_t size = 0;
  ignore_failure([&] {
    if (files.is_link(directory)) return;
    for (const std::string& name : files.list(directory)) {
      const std::string path = concat(directory, "/", name);
      ignore_failure([&] { size += files.is_link(path) ? 0 : files.open(path)->size(); });
    }
  });
  return size;
}

class Dropper {
 public:
  Dropper(DatasetDirectory directory, std::string_view steps)
      : directory_(std::move(directory)), steps_(steps) {}

  DropReport run() {
    try {
      replace_catalog(directory_, [&] { return catalog_without_steps(); },
                      {[&] { remove_files(); }, [&] { free_debris(directory_); }});
    } catch (const Error& error) {
      if (!removing_) throw;
      fail(error.status(), error.what(), "; the steps' files were removed to make room, but they ",
           "are still listed: free a little space and drop them again");
    }
    directory_.sync();
    try {
      remove_files();
    } catch (const Error& error) {
      fail(error.status(),
           "the steps are no longer listed, but some of their files remain: ", error.what(),
           "; the next writer will try to remove them");
    }
    prune_catalog(directory_);
    for (const StepId& id : chosen_) report_.steps.push_back(id.step);
    return std::move(report_);
  }

 private:
  // Catalog::writer stays, so a running job goes on. So does all that the catalog does not list,
  // which may be that job's next step.
  Catalog catalog_without_steps() {
    Catalog catalog = directory_.read_catalog();
    // Once files are gone, "last" must not come to mean a step that was committed since.
    if (!removing_) choose(catalog);
    const size_t obsolete = catalog.obsolete.size();
    catalog.retire([&](const StepId& id) { return std::ranges::binary_search(chosen_, id); });
    emptied_.assign(catalog.obsolete.begin() + static_cast<ptrdiff_t>(obsolete),
                    catalog.obsolete.end());
    return catalog;
  }

  void choose(const Catalog& catalog) {
    FileSystem& files = directory_.files();
    chosen_.clear();
    for (const CatalogEntry& entry : choose_steps(catalog, steps_)) {
      const std::string path = directory_.step_path(entry.id);
      if (!files.may_empty(path) && !files.is_link(path)) {
        fail(RIFFLE_IO_ERROR, "cannot remove the files in ", path, ": Permission denied; nothing ",
             "was dropped. Its owner can drop it, or give you write permission");
      }
      chosen_.push_back(entry.id);
    }
  }

  // Goes on past a failure, and then throws the first.
  void remove_files() {
    removing_ = removing_ || !emptied_.empty();
    std::exception_ptr failure;
    for (const StepId& id : emptied_) {
      const std::string path = directory_.step_path(id);
      const uint64_t before = size_of_files(directory_.files(), path);
      try {
        directory_.remove_step(id);
      } catch (const Error&) {
        if (!failure) failure = std::current_exception();
      }
      report_.bytes += before - std::min(before, size_of_files(directory_.files(), path));
    }
    if (failure) std::rethrow_exception(failure);
  }

  DatasetDirectory directory_;
  std::string_view steps_;
  std::vector<StepId> chosen_;   // ascending
  std::vector<StepId> emptied_;  // their directories, but not those of bundles with other steps
  bool removing_ = false;
  DropReport report_;
};

}  // namespace

DropReport drop_steps(FileSystem& files, const std::string& path, std::string_view steps) {
  return Dropper({files, path}, steps).run();
}

}  // namespace riffle
