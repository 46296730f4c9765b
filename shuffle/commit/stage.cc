#include "shuffle/commit/stage.h"

#include <sys/statvfs.h>

#include <utility>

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
      node_size_(size),
      ranks_on_node_(ranks_on_node),
      leads_node_(leads_node) {}

std::string Stage::prepare(const JournalHeader& header) {
  files_.make_directory(directory_, Access::owner_only);
  if (!is_prepared_ && leads_node_) {
    for (const std::string& name : files_.list(directory_)) {
      if (header.supersedes(name)) files_.remove(concat(directory_, '/', name));
    }
  }
  if (!std::exchange(is_prepared_, true))
    size_ = node_size_.value_or(free_space(directory_) / 2) / ranks_on_node_;
  return concat(directory_, '/', header.name());
}

}  // namespace riffle
