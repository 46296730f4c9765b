#include "formats/import/listing.h"

#include <dirent.h>
#include <sys/stat.h>

#include <filesystem>
#include <set>

#include "formats/import/common/binary_file.h"
#include "formats/import/common/file_name.h"
#include "formats/import/signatures.h"

namespace riffle::importing {
namespace {

class Listing {
 public:
  explicit Listing(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      struct stat status {};
      if (::stat(path.c_str(), &status) != 0) fail_on_file("read", path);
      if (S_ISDIR(status.st_mode)) {
        if (!add_unread(path, true)) add_directory(path, true);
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
  bool add_unread(const std::string& path, bool named_by_user) {
    const std::string_view format = unread_directory_format(path);
    if (format.empty()) return false;
    files.push_back({.path = path,
                     .named_by_user = named_by_user,
                     .content = Content::kSignature,
                     .objection = concat(path, format)});
    return true;
  }

  void add_file(const std::string& path, const struct stat& status, bool named_by_user) {
    // A file that is named twice is read once. Links under other names count as other files.
    if (seen_.emplace(status.st_dev, status.st_ino, base_name(path)).second) {
      files.push_back({path, named_by_user, static_cast<uint64_t>(status.st_size)});
    }
  }

  void add_directory(const std::string& directory, bool is_top) {
    const auto close = [](DIR* open) { ::closedir(open); };
    const std::unique_ptr<DIR, decltype(close)> entries(::opendir(directory.c_str()));
    if (!entries) fail_on_file("list", directory);
    std::set<std::string> names;
    while (const dirent* entry = ::readdir(entries.get())) {
      if (entry->d_name[0] != '.') names.insert(entry->d_name);
    }
    for (const std::string& name : names) {
      const std::string path = concat(directory, directory.ends_with('/') ? "" : "/", name);
      struct stat status {};
      if (::stat(path.c_str(), &status) != 0) {
        files.push_back({path});  // such as a dangling link; it matters only if it is an input
      } else if (S_ISREG(status.st_mode)) {
        add_file(path, status, false);
      } else if (S_ISDIR(status.st_mode) && is_top && !add_unread(path, false)) {
        if (name.starts_with("T.")) add_directory(path, false);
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
      std::error_code error, ignored;
      for (std::filesystem::directory_iterator entry(parent, error), end; !error && entry != end;
           entry.increment(error)) {
        const std::string path = entry->path().string();
        if (entry->is_directory(ignored) && !base_name(path).starts_with('.'))
          children.insert(path);
      }
    }
    parents.clear();
    for (const std::string& child : children) {
      if (found.size() == most) return found;
      if (!unread_directory_format(child).empty()) continue;
      found.push_back(child);
      parents.push_back(child);
    }
  }
  return found;
}

}  // namespace riffle::importing
