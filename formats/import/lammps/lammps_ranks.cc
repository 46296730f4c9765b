#include "formats/import/lammps/lammps_ranks.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace riffle::importing {
namespace {

struct Rank {
  bool is_at(int64_t step) const { return !rest.empty() && rest[0].step == step; }
  ptrdiff_t copies(int64_t step) const {
    return std::ranges::count(rest, step, &LammpsFrame::step);
  }

  // The last step of its current LAMMPS run, and the first of the next one if there is one.
  std::pair<int64_t, std::optional<int64_t>> end_of_lammps_run() const {
    int64_t last = *rest[0].step;
    for (const LammpsFrame& frame : rest.subspan(1)) {
      if (!frame.step) continue;
      if (*frame.step <= last) return {last, frame.step};
      last = *frame.step;
    }
    return {last, std::nullopt};
  }

  const LammpsDump* file;
  std::span<const LammpsFrame> rest;  // the frames that are not yet in a snapshot
  bool has_started;
};

std::set<int64_t> restart_steps(const std::vector<Rank>& ranks) {
  std::set<int64_t> steps;
  for (const Rank& rank : ranks) {
    std::optional<int64_t> last;
    for (const LammpsFrame& frame : rank.rest) {
      if (frame.step && frame.step <= std::exchange(last, frame.step)) steps.insert(*frame.step);
    }
  }
  return steps;
}

// The lowest step that goes on from `last` in any file, or else the lowest that starts a new run.
const LammpsFrame* next_frame(const std::vector<Rank>& ranks, std::optional<int64_t> last) {
  const auto order = [&](const LammpsFrame& frame) {
    return std::pair(frame.step <= last, frame.step);
  };
  const LammpsFrame* next = nullptr;
  for (const Rank& rank : ranks) {
    if (!rank.has_started || rank.rest.empty()) continue;
    if (next == nullptr || order(rank.rest[0]) < order(*next)) next = rank.rest.data();
  }
  return next;
}

// A rank that will come back to `step` at the start of its next run, or null.
const Rank* rank_restarting_at(int64_t step, const std::vector<Rank>& ranks) {
  const auto found = std::ranges::find_if(ranks, [&](const Rank& rank) {
    return rank.has_started && rank.is_at(step) && rank.end_of_lammps_run().second == step;
  });
  return found == ranks.end() ? nullptr : &*found;
}

// If a rank was killed before it wrote the step of the restart, its step numbers never go back. It
// is recognised by having fewer copies of that step than `other`, and by going on past the step at
// which `other` was killed.
bool is_past_restart(const Rank& rank, const Rank& other, int64_t step) {
  return rank.end_of_lammps_run().first > other.end_of_lammps_run().first &&
         rank.copies(step) < other.copies(step);
}

// Takes the frames of `next`'s step off the front of each rank's.
Snapshot take_snapshot(const LammpsFrame& next, std::vector<Rank>& ranks, const Rank* restarting) {
  const int64_t step = *next.step;
  Snapshot snapshot{step, {}, {}};
  std::string lack;
  std::vector<Rank*> present;
  for (Rank& rank : ranks) {
    if (!rank.has_started) {
      rank.has_started = rank.is_at(step) && rank.copies(step) >= ranks[0].copies(step);
      if (!rank.has_started) continue;
    }
    if (rank.is_at(step) && (restarting == nullptr || !is_past_restart(rank, *restarting, step))) {
      present.push_back(&rank);
    } else {
      lack = concat(rank.file->path, rank.rest.empty() ? " is cut off before" : " lacks", " step ",
                    step, ", which another rank's file has");
    }
  }
  for (Rank* rank : present) {
    if (snapshot.damage.empty()) snapshot.damage = rank->rest[0].damage;
    snapshot.frames.push_back(rank->rest.data());
    rank->rest = rank->rest.subspan(1);
  }
  if (snapshot.damage.empty()) snapshot.damage = lack;
  return snapshot;
}

// The number of atoms that the run before had at `step`, or else when it ended.
std::optional<uint64_t> atoms_before_restart(int64_t step, const std::vector<Snapshot>& snapshots) {
  std::optional<uint64_t> atoms;
  for (auto snapshot = snapshots.rbegin(); snapshot != snapshots.rend(); ++snapshot) {
    if (!snapshot->damage.empty()) continue;
    if (!atoms || snapshot->step == step) atoms = snapshot->rows();
    if (snapshot->step <= step) break;
  }
  return atoms;
}

// A restart that appends on fewer ranks adds nothing to the highest ranks' files. Those are not cut
// off if the others hold all the atoms.
void retire_ranks(int64_t step, const std::vector<Snapshot>& snapshots, std::vector<Rank>& ranks,
                  std::vector<std::string>& notes) {
  uint64_t atoms = 0;
  auto idle = ranks.begin();
  for (; idle != ranks.end() && idle->is_at(step); ++idle) atoms += idle->rest[0].rows.rows;
  const auto has_ended = [](const Rank& rank) { return rank.rest.empty(); };
  if (idle == ranks.end() || !std::all_of(idle, ranks.end(), has_ended)) return;
  if (atoms == 0 || atoms != atoms_before_restart(step, snapshots)) return;
  notes.push_back(concat(idle->file->path, " ends before the restart at step ", step,
                         ", where the first ", idle - ranks.begin(), " file(s) hold all ", atoms,
                         " rows; took it for a restart on fewer ranks"));
  ranks.erase(idle, ranks.end());
}

void check_boxes(const std::vector<const LammpsFrame*>& frames) {
  for (const LammpsFrame* frame : frames) {
    if (!std::ranges::equal(frame->box, frames[0]->box, {}, &Attribute::bytes, &Attribute::bytes)) {
      fail(RIFFLE_INVALID_ARGUMENT, frames[0]->where(), " and ", frame->where(),
           " have different boxes, so they are not ranks; name the files of one dump");
    }
  }
}

}  // namespace

void line_up_ranks(const std::vector<const LammpsDump*>& files, int64_t first_step,
                   std::vector<Snapshot>& snapshots, std::vector<std::string>& notes) {
  std::vector<Rank> ranks;
  for (const LammpsDump* file : files) {
    const std::optional<int64_t> start = file->first_step();
    ranks.push_back({file, std::span(file->frames).first(start ? file->frames.size() : 0),
                     start <= first_step});
  }
  const std::set<int64_t> restarts = restart_steps(ranks);
  for (std::optional<int64_t> last;; last = snapshots.back().step) {
    for (Rank& rank : ranks) {
      for (; !rank.rest.empty() && !rank.rest[0].step; rank.rest = rank.rest.subspan(1)) {
        snapshots.push_back({std::nullopt, {}, rank.rest[0].damage});
      }
    }
    const LammpsFrame* next = next_frame(ranks, last);
    if (next == nullptr) return;
    if (next->step <= last) retire_ranks(*next->step, snapshots, ranks, notes);
    const bool may_restart = restarts.contains(*next->step);
    snapshots.push_back(take_snapshot(
        *next, ranks, may_restart ? rank_restarting_at(*next->step, ranks) : nullptr));
    if (snapshots.back().damage.empty()) check_boxes(snapshots.back().frames);
  }
}

}  // namespace riffle::importing
