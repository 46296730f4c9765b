// What a disk may hold after a power loss. The model promises less than any real file system:
//
//  - A file's bytes are safe once the file is synced. Each later write may survive, vanish, be cut
//    short, or leave garbage in part of its range, whatever happens to the other writes.
//  - A name is safe once its directory is synced. Each later creation, removal and renaming may
//    survive or vanish, whatever happens to the others. Syncing a file does nothing for its name,
//    and syncing a directory nothing for its files or its own name.
//  - A rename replaces its target atomically. Between two directories, the new name and the loss
//    of the old one survive separately.
//
// A process that is killed, and a reader beside a running job, see the case where all survives.
#pragma once

#include <map>
#include <memory>
#include <ostream>

#include "tests/durability/journal.h"
#include "tests/model/records.h"

namespace riffle::model {

// What survives of all that was not synced.
enum class Survival { nothing, everything, only_names, by_chance, all_but_one_name };

struct Crash {
  Survival survival;
  uint64_t seed;  // for all_but_one_name, the number of the change that is lost
};

std::ostream& operator<<(std::ostream& out, const Crash& crash);

class CrashModel {
 public:
  // `root` is an empty, durable directory in which all changes take place.
  explicit CrashModel(std::string root) : root_path_(std::move(root)) {}

  void apply(const Change& change);
  // Makes `directory` anew, as a copy of the root after a crash at this point.
  void crash(const std::string& directory, Survival survival, uint64_t seed) const;
  // The crashes to try at this point: `sampled`, and if a name has just changed, the loss of each
  // change beside it that it may have overtaken. Chance alone seldom finds those.
  std::vector<Crash> crashes(std::initializer_list<Survival> sampled, uint64_t seed) const;

 private:
  struct Node;
  // In an edit, null removes a name.
  using Entries = std::map<std::string, std::shared_ptr<Node>>;

  struct Node {
    bool is_directory = true;
    std::string synced_bytes;
    std::vector<Change> writes;
    Entries entries;
    Entries synced_entries;
    std::map<uint64_t, Entries> edits;  // by the number of the change

    std::string bytes_after(Survival survival, Random& random) const;
    void save(const std::string& path, const Crash& crash, Random& random) const;
  };

  Node& node_at(std::string_view path);
  void edit(Node& directory, const Entries& changed);

  std::string root_path_;
  Node root_;
  uint64_t changes_ = 0;
  std::vector<uint64_t> overtaken_;  // by the last change
};

}  // namespace riffle::model
