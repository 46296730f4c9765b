#include "formats/import/lammps/lammps_runs.h"

#include <algorithm>
#include <span>

namespace riffle::importing {
namespace {

using LammpsRun = std::span<const Snapshot>;
using Kept = std::map<int64_t, const Snapshot*>;

std::vector<LammpsRun> split_lammps_runs(LammpsRun all) {
  std::vector<LammpsRun> runs;
  size_t start = 0;
  std::optional<int64_t> last;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!all[i].step) continue;
    if (all[i].step <= last) {
      runs.push_back(all.subspan(start, i - start));
      start = i;
    }
    last = all[i].step;
  }
  runs.push_back(all.subspan(start));
  return runs;
}

// The steps between a damaged snapshot and the next one may be lost too, so they count as losses.
void account_for_damage(LammpsRun snapshots, const Kept& kept, const StepRange& wanted,
                        StepLosses& losses, Contents& contents) {
  int64_t first = INT64_MIN;
  auto next = snapshots.begin();
  for (auto own = snapshots.begin(); own != snapshots.end(); ++own) {
    first = own->step.value_or(first);
    while (next != snapshots.end() && (next <= own || !next->step)) ++next;
    if (!own->damage.empty()) {
      const auto again = own->step ? kept.find(first) : kept.end();
      if (again == kept.end() || again->second < &*own) {
        const int64_t end = next == snapshots.end() ? INT64_MAX : *next->step;
        losses.add(first, end > first && end < INT64_MAX ? end - 1 : std::max(first, end),
                   own->damage);
      } else if (wanted.contains(first)) {
        contents.notes.push_back(
            concat(own->damage.substr(0, own->damage.rfind(kPartialFrameAdvice)),
                   "; read the later ", again->second->frames.front()->where()));
      }
    }
    if (own->step && first < INT64_MAX) ++first;
  }
}

std::string summarise_steps(const std::vector<int64_t>& steps) {
  if (steps.size() == 1) return concat("step ", steps.front());
  return concat(steps.size(), " steps from ", steps.front(), " to ", steps.back());
}

void note_origins(const std::vector<LammpsRun>& runs, const Kept& kept, Contents& contents) {
  std::vector<std::string> origins;
  size_t runs_with_kept_steps = 0;
  for (size_t i = 0; i < runs.size(); ++i) {
    std::vector<int64_t> given;
    bool has_kept_step = false;
    for (const Snapshot& snapshot : runs[i]) {
      const auto found = snapshot.step ? kept.find(*snapshot.step) : kept.end();
      if (found == kept.end()) continue;
      has_kept_step = true;
      if (found->second == &snapshot) given.push_back(found->first);
    }
    runs_with_kept_steps += has_kept_step ? 1 : 0;
    if (given.empty()) continue;
    const LammpsFrame& frame = *kept.at(given.front())->frames.front();
    origins.push_back(concat("run ", i + 1, " gives ", summarise_steps(given), " (", frame.path,
                             ", line ", frame.rows.line, ")"));
  }
  if (runs_with_kept_steps < 2) return;
  contents.notes.push_back(concat(
      "the step number goes back, as after reset_timestep or a restart, so there are ", runs.size(),
      " runs, and a step that appears more than once is taken from the last: ", join(origins),
      "; --run N reads one run alone"));
}

}  // namespace

uint64_t Snapshot::rows() const {
  uint64_t total = 0;
  for (const LammpsFrame* frame : frames) total += frame->rows.rows;
  return total;
}

LammpsSteps choose_snapshots(const std::vector<Snapshot>& snapshots, StepLosses losses,
                             const InputOptions& options, Contents& contents) {
  const std::vector<LammpsRun> runs = split_lammps_runs(snapshots);
  if (options.lammps_run && (*options.lammps_run < 1 || *options.lammps_run > runs.size())) {
    fail(RIFFLE_INVALID_ARGUMENT, "there is no run ", *options.lammps_run, ": the input has ",
         runs.size(), ", and --run counts them from 1");
  }
  const LammpsRun chosen =
      options.lammps_run ? runs[*options.lammps_run - 1] : LammpsRun(snapshots);
  Kept kept;
  for (const Snapshot& snapshot : chosen) {
    if (snapshot.damage.empty()) kept[*snapshot.step] = &snapshot;
  }
  account_for_damage(chosen, kept, options.steps, losses, contents);
  losses.narrow(kept, options.steps, contents);
  if (!options.lammps_run) note_origins(runs, kept, contents);

  LammpsSteps steps{{}, options.lammps_run ? 1 : runs.size()};
  for (const auto& [number, snapshot] : kept) steps.frames[number] = snapshot->frames;
  return steps;
}

}  // namespace riffle::importing
