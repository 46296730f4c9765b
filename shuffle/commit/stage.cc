#include "shuffle/commit/stage.h"

#include <sys/statvfs.h>

namespace riffle {
namespace {

uint64_t free_space(const std::string& path) {
  struct statvfs system;
  return statvfs(path.c_str(), &system) == 0 ? uint64_t{system.f_bavail} * system.f_frsize : 0;
}

}  // namespace

Stage::Stage(FileSystem& files, const std::string& path, std::optional<uint64_t> size,
             size_t ranks_on_node, bool leads_node)
    : files_(files),
      directory_(journal_directory(absolute_path(path))),
      size_(size.value_or(free_space(path) / 2) / ranks_on_node),
      is_tidy_(!leads_node) {}

std::string Stage::prepare(const JournalHeader& header) {
  files_.make_directory(directory_, Access::owner_only);
  if (!is_tidy_) {
    for (const std::string& name : files_.list(directory_)) {
      if (header.supersedes(name)) files_.remove(concat(directory_, '/', name));
    }
    is_tidy_ = true;
  }
  return concat(directory_, '/', header.name());
}

}  // namespace riffle
