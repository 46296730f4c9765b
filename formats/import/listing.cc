#include "formats/import/listing.h"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <set>

#include "formats/import/adios2/bp_directory.h"
#include "formats/import/common/file_name.h"
#include "formats/import/signatures.h"

namespace riffle::importing {
namespace {

std::set<std::string> visible_entries(const std::string& directory, std::error_code& error) {
  std::set<std::string> paths;
  for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!base_name(entry->path().native()).starts_with('.')) paths.insert(entry->path().native());
  }
  return paths;
}

class Listing {
 public:
  explicit Listing(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      struct stat status {};
      if (::stat(path.c_str(), &status) != 0) fail_with_errno(errno, "read", path);
      if (S_ISDIR(status.st_mode)) {
        if (!add_whole(path, status, true)) add_directory(path, true);
      } else if (S_ISREG(status.st_mode)) {
        add_file(path, status, true);
      } else {
        fail(RIFFLE_IO_ERROR, path, " is not a regular file; ranks read an input at different ",
             "places, so save it to a file first");
      }
    }
  }

  std::vector<InputFile> files;

 private:
  // Some formats are directories. Such a directory is one entry, and is not entered.
  bool add_whole(std::string path, const struct stat& status, bool named_by_user) {
    while (path.size() > 1 && path.ends_with('/')) path.pop_back();
    if (is_bp_directory(path)) {
      if (is_new(path, status)) {
        files.push_back({.path = path,
                         .named_by_user = named_by_user,
                         .is_bp = true,
                         .content = Content::kSignature});
      }
      return true;
    }
    const std::string_view format = unread_directory_format(path);
    if (format.empty()) return false;
    files.push_back({.path = path,
                     .named_by_user = named_by_user,
                     .content = Content::kSignature,
                     .objection = concat(path, format)});
    return true;
  }

  // A file that is named twice is read once. Links under other names count as other files.
  bool is_new(const std::string& path, const struct stat& status) {
    return seen_.emplace(status.st_dev, status.st_ino, base_name(path)).second;
  }

  void add_file(const std::string& path, const struct stat& status, bool named_by_user) {
    if (is_new(path, status)) {
      files.push_back({path, named_by_user, static_cast<uint64_t>(status.st_size)});
    }
  }

  void add_directory(const std::string& directory, bool is_top) {
    std::error_code error;
    const std::set<std::string> paths = visible_entries(directory, error);
    if (error) fail_with_errno(error.value(), "list", directory);
    for (const std::string& path : paths) {
      struct stat status {};
      if (::stat(path.c_str(), &status) != 0) {
        files.push_back({path});  // such as a dangling link; it matters only if it is an input
      } else if (S_ISREG(status.st_mode)) {
        add_file(path, status, false);
      } else if (S_ISDIR(status.st_mode) && is_top && !add_whole(path, status, false)) {
        if (base_name(path).starts_with("T.")) add_directory(path, false);
      }
    }
  }

  std::set<std::tuple<dev_t, ino_t, std::string>> seen_;
};

}  // namespace

std::vector<InputFile> list_files(const std::vector<std::string>& paths) {
  return Listing(paths).files;
}

std::vector<std::string> list_subdirectories(const std::vector<std::string>& paths, size_t most) {
  std::vector<std::string> found, parents = paths;
  for (int level = 0; level < 2; ++level) {
    std::set<std::string> children;
    for (const std::string& parent : parents) {
      std::error_code ignored;
      for (const std::string& path : visible_entries(parent, ignored)) {
        if (std::filesystem::is_directory(path, ignored)) children.insert(path);
      }
    }
    parents.clear();
    for (const std::string& child : children) {
      if (found.size() == most) return found;
      if (is_bp_directory(child) || !unread_directory_format(child).empty()) continue;
      found.push_back(child);
      parents.push_back(child);
    }
  }
  return found;
}

}  // namespace riffle::importing
