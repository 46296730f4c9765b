#include "tests/durability/crash_model.h"

#include <sys/stat.h>

#include <algorithm>

#include "tests/model/scratch.h"

namespace riffle::model {
namespace {

std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/')); }
std::string name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

template <typename Entries>
void merge_into(Entries& entries, const Entries& changed) {
  for (const auto& [name, node] : changed) {
    entries.erase(name);
    if (node) entries.emplace(name, node);
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Crash& crash) {
  return out << "survival " << static_cast<int>(crash.survival) << " with seed " << crash.seed;
}

void CrashModel::edit(Node& directory, const Entries& changed) {
  merge_into(directory.entries, changed);
  for (const auto& earlier : directory.edits) overtaken_.push_back(earlier.first);
  directory.edits.emplace(changes_, changed);
}

std::string CrashModel::Node::bytes_after(Survival survival, Random& random) const {
  enum Fate { kKept, kLost, kCutShort, kGarbled, kFates };
  std::string bytes = synced_bytes;
  for (const Change& write : writes) {
    const bool loses_all = survival == Survival::nothing || survival == Survival::only_names;
    const uint64_t fate = survival == Survival::by_chance ? random.below(kFates)
                                                          : uint64_t{loses_all ? kLost : kKept};
    if (fate == kLost) continue;
    if (write.operation == Operation::create) bytes.clear();
    std::string data = write.data;
    if (fate != kKept) data.resize(random.below(data.size() + 1));
    if (fate == kGarbled) data.resize(write.data.size(), '?');
    if (data.empty()) continue;
    bytes.resize(std::max(bytes.size(), write.number + data.size()));
    bytes.replace(write.number, data.size(), data);
  }
  return bytes;
}

void CrashModel::Node::save(const std::string& path, const Crash& crash, Random& random) const {
  if (!is_directory) return write_file(path, bytes_after(crash.survival, random));
  Entries surviving = synced_entries;
  for (const auto& [number, changed] : edits) {
    const bool is_lost = crash.survival == Survival::nothing ||
                         (crash.survival == Survival::by_chance && random.below(2) != 0) ||
                         (crash.survival == Survival::all_but_one_name && number == crash.seed);
    if (!is_lost) merge_into(surviving, changed);
  }
  mkdir(path.c_str(), 0700);
  for (const auto& [name, node] : surviving) node->save((path + "/") += name, crash, random);
}

CrashModel::Node& CrashModel::node_at(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  if (path == root_path_) return root_;
  const std::string whole(path);
  return *node_at(parent_of(whole)).entries.at(name_of(whole));
}

void CrashModel::apply(const Change& change) {
  ++changes_;
  overtaken_.clear();
  const std::string name = name_of(change.path);
  switch (change.operation) {
    case Operation::create:
    case Operation::make_directory:
      if (Node& parent = node_at(parent_of(change.path)); !parent.entries.contains(name)) {
        const auto node = std::make_shared<Node>();
        node->is_directory = change.operation == Operation::make_directory;
        edit(parent, {{name, node}});
      } else if (change.number != 0) {
        node_at(change.path).writes.push_back(change);
      }
      break;
    case Operation::write:
      node_at(change.path).writes.push_back(change);
      break;
    case Operation::sync:
    case Operation::sync_directory: {
      Node& node = node_at(change.path);
      Random unused(0);
      node.synced_bytes = node.bytes_after(Survival::everything, unused);
      node.synced_entries = node.entries;
      node.writes.clear();
      node.edits.clear();
      break;
    }
    case Operation::rename: {
      Node& from = node_at(parent_of(change.path));
      Node& to = node_at(parent_of(change.data));
      Entries changed{{name_of(change.data), from.entries.at(name)}};
      if (&from == &to) {
        changed[name] = nullptr;
      } else {
        edit(from, {{name, nullptr}});
      }
      edit(to, changed);
      break;
    }
    case Operation::remove:
      try {
        edit(node_at(parent_of(change.path)), {{name, nullptr}});
      } catch (const std::out_of_range&) {
        // Removing what is not there is no failure.
      }
      break;
    case Operation::examine:
    case Operation::acknowledge:
      break;
  }
}

void CrashModel::crash(const std::string& directory, Survival survival, uint64_t seed) const {
  remove_tree(directory);
  Random random(seed);
  root_.save(directory, {survival, seed}, random);
}

std::vector<Crash> CrashModel::crashes(std::initializer_list<Survival> sampled,
                                       uint64_t seed) const {
  std::vector<Crash> all;
  for (const Survival survival : sampled)
    all.push_back({survival, sampled.size() * seed + all.size()});
  for (const uint64_t lost : overtaken_) all.push_back({Survival::all_but_one_name, lost});
  return all;
}

}  // namespace riffle::model
