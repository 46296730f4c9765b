#include "formats/import/lammps/lammps_steps.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "formats/import/common/file_name.h"
#include "formats/import/common/rank_files.h"
#include "formats/import/lammps/lammps_leftovers.h"
#include "formats/import/lammps/lammps_ranks.h"

namespace riffle::importing {
namespace {

using Group = std::vector<const LammpsDump*>;
using RankedGroup = std::map<uint64_t, const LammpsDump*>;
using Groups = std::map<int64_t, Group>;  // by their first step

// The files by rank, if they lie together and their names differ in exactly one number.
std::optional<RankedGroup> rank_by_name(const Group& group) {
  if (group.size() == 1) return RankedGroup{{0, group.front()}};
  const NumberedName first(group[0]->path);
  const auto second = NumberedName(group[1]->path).numbers;
  const size_t place = std::ranges::mismatch(first.numbers, second).in1 - first.numbers.begin();
  if (place == first.numbers.size()) return std::nullopt;

  RankedGroup ranks;
  for (const LammpsDump* dump : group) {
    NumberedName name(dump->path);
    if (name.pattern != first.pattern) return std::nullopt;
    if (directory_of(dump->path) != directory_of(group[0]->path)) return std::nullopt;
    const uint64_t rank = std::exchange(name.numbers[place], first.numbers[place]);
    if (name.numbers != first.numbers || !ranks.emplace(rank, dump).second) return std::nullopt;
  }
  return ranks;
}

bool has_gap(const RankedGroup& ranks) { return ranks.rbegin()->first != ranks.size() - 1; }

// Whether `group` is a single file whose name continues the ranks of `others`.
bool is_next_rank(const Group& group, Group others) {
  if (group.size() != 1 || others.size() < 2) return false;
  others.push_back(group.front());
  const auto ranks = rank_by_name(others);
  return ranks && !has_gap(*ranks) && ranks->rbegin()->second == group.front();
}

// A restart that appends on more ranks adds files which start at the step of the restart.
void add_later_ranks(Group& group, Groups& groups) {
  for (const LammpsFrame& frame : group.front()->frames) {
    const auto later =
        frame.step > group.front()->first_step() ? groups.find(*frame.step) : groups.end();
    if (later == groups.end()) continue;
    Group both = group;
    both.insert(both.end(), later->second.begin(), later->second.end());
    if (const auto ranks = rank_by_name(both); ranks && !has_gap(*ranks)) {
      group = std::move(both);
      groups.erase(later);
    }
  }
}

Groups group_by_first_step(const std::vector<LammpsDump>& dumps) {
  Groups groups;
  for (const LammpsDump& dump : dumps) {
    if (const auto step = dump.first_step()) groups[*step].push_back(&dump);
  }
  for (auto& [step, group] : groups) {
    if (group.size() > 1) add_later_ranks(group, groups);
  }
  // A file that is cut off before any step number joins the group whose next rank its name gives.
  for (const LammpsDump& dump : dumps) {
    if (dump.first_step()) continue;
    for (auto& [step, group] : groups) {
      group.push_back(&dump);
      const auto ranks = rank_by_name(group);
      if (!ranks || has_gap(*ranks)) group.pop_back();
    }
  }
  return groups;
}

// An ID that is in the first rows of two files, or "". Replicas share atoms, and ranks never do.
std::string shared_id(const Group& group) {
  std::map<std::string, const LammpsDump*> owners;
  for (const LammpsDump* dump : group) {
    const LammpsFrame& frame = dump->frames.front();
    if (frame.step != group.front()->frames.front().step) continue;
    for (const std::string& row : frame.rows.first_rows) {
      std::string id = frame.id_in(row);
      if (!id.empty() && owners.emplace(id, dump).first->second != dump) return id;
    }
  }
  return {};
}

// Puts the snapshots of all files in the order in which they were written.
class Assembler {
 public:
  Assembler(const Groups& groups, const StepRange& wanted, std::vector<std::string>& notes)
      : notes_(notes) {
    auto before = groups.end();
    for (auto own = groups.begin(); own != groups.end(); ++own) {
      const auto count = [&](Groups::const_iterator other) -> std::optional<FileCount> {
        if (other == groups.end() || NumberedName(other->second[0]->path).pattern !=
                                         NumberedName(own->second[0]->path).pattern) {
          return std::nullopt;
        }
        return FileCount{other->first, other->second.size()};
      };
      const auto& [step, group] = *own;
      if (std::next(own) != groups.end() && is_next_rank(group, std::next(own)->second)) {
        snapshots.push_back(
            {step,
             {},
             concat(group[0]->path, " is the only rank's file that starts at step ", step,
                    "; a restart on fewer ranks may have overwritten the others")});
        continue;
      }
      if (wanted.contains(step) && lacks_ranks(step, group, count(before), count(std::next(own)))) {
        continue;
      }
      add_group(step, group);
      before = own;
    }
  }

  std::vector<Snapshot> snapshots;

 private:
  // A step with fewer files than the one before is incomplete if it is the last, or if the next has
  // more again. Any other change in the number of files only gets a note.
  bool lacks_ranks(int64_t step, const Group& group, std::optional<FileCount> before,
                   std::optional<FileCount> after) {
    const std::string change = compare_with_neighbours({step, group.size()}, before, after);
    if (change.empty()) return false;
    const std::string message = concat(change, " beside ", group[0]->path);
    const bool lacks = before && before->files > group.size() &&
                       (!after || after->files > group.size()) && group[0]->frames.size() == 1;
    if (lacks) {
      snapshots.push_back({step, {}, message});
    } else {
      notes_.push_back(message);
    }
    return lacks;
  }

  void add_group(int64_t first_step, const Group& group) {
    const auto ranks = rank_by_name(group);
    if (!ranks) {
      fail(RIFFLE_INVALID_ARGUMENT, "these files all start at step ", first_step, " but are not ",
           "named as the ranks of one dump are: ", join(group, &LammpsDump::path),
           "; name the files of one dump");
    }
    Group in_order;
    for (const auto& [rank, dump] : *ranks) {
      if (rank == in_order.size()) in_order.push_back(dump);
    }
    if (has_gap(*ranks)) {
      snapshots.push_back({first_step,
                           {},
                           concat(group[0]->path, " and ", group[1]->path, " both start at step ",
                                  first_step, " as the ranks of one dump do, but the file of rank ",
                                  in_order.size(), " is missing")});
      return;
    }
    if (group.size() > 1 && !std::exchange(has_joined_ranks_, true)) note_ranks(in_order);
    line_up_ranks(in_order, first_step, snapshots, notes_);
  }

  // The files of replicas, or of jobs that are numbered from 0, have names like those of ranks.
  void note_ranks(const Group& group) {
    const std::string id = shared_id(group);
    notes_.push_back(concat(
        "took ", group.size(), " files, such as ", group[0]->path, " and ", group[1]->path,
        ", for the ranks of one dump",
        id.empty() ? "; if they are replicas,"
                   : concat(", but ID ", id, " is in more than one, so IDs repeat within a step; ",
                            "they look like replicas, so"),
        " replay each into a dataset of its own"));
  }

  std::vector<std::string>& notes_;
  bool has_joined_ranks_ = false;
};

}  // namespace

LammpsSteps assemble_steps(const std::vector<LammpsDump>& dumps, const InputOptions& options,
                           Contents& contents) {
  StepLosses losses;
  for (const LammpsDump& dump : dumps) {
    if (!dump.first_step()) losses.add(INT64_MIN, INT64_MAX, dump.frames.front().damage);
  }
  Assembler assembler(group_by_first_step(dumps), options.steps, contents.notes);
  drop_leftover_ranks(assembler.snapshots, options.steps, contents.notes);
  return choose_snapshots(assembler.snapshots, std::move(losses), options, contents);
}

}  // namespace riffle::importing
