#include "formats/import/lammps/lammps_leftovers.h"

#include <algorithm>
#include <map>
#include <span>

#include "formats/import/lammps/line_reader.h"

namespace riffle::importing {
namespace {

bool holds_id(const LammpsFrame& frame, const std::string& id) {
  LineReader reader(frame.path);
  reader.seek(frame.rows.bytes.begin, frame.rows.bytes.end);
  for (std::string_view row; reader.next(row);) {
    if (row.find(id) != std::string_view::npos && frame.id_in(row) == id) return true;
  }
  return false;
}

// Whether the first atom after `ranks` files is also in those. Ranks never share an atom.
bool repeats_atom(const Snapshot& snapshot, size_t ranks) {
  const std::span frames(snapshot.frames);
  for (const LammpsFrame* higher : frames.subspan(ranks)) {
    if (higher->rows.rows == 0) continue;
    const std::string id = higher->id_in(higher->rows.first_rows.front());
    const auto holds = [&](const LammpsFrame* lower) { return holds_id(*lower, id); };
    return !id.empty() && std::ranges::any_of(frames.first(ranks), holds);
  }
  return false;
}

// The fewest files that hold exactly `atoms`, or else all of them.
size_t ranks_holding(const Snapshot& snapshot, uint64_t atoms) {
  size_t ranks = 0;
  for (uint64_t rows = 0; ranks < snapshot.frames.size();) {
    rows += snapshot.frames[ranks++]->rows.rows;
    if (rows == atoms) break;
  }
  return ranks;
}

}  // namespace

void drop_leftover_ranks(std::vector<Snapshot>& snapshots, const StepRange& wanted,
                         std::vector<std::string>& notes) {
  std::map<int64_t, std::string> dropped;  // the first such file of each step
  const auto drop_if_repeated = [&](Snapshot& snapshot, size_t ranks) {
    if (ranks >= snapshot.frames.size() || !repeats_atom(snapshot, ranks)) return;
    if (wanted.contains(*snapshot.step)) dropped[*snapshot.step] = snapshot.frames[ranks]->path;
    snapshot.frames.resize(ranks);
  };
  // Looking for an ID reads a whole step, so it is done only where the counts suggest leftovers:
  // where the lower ranks have all atoms of the step before, or the step after has fewer files.
  std::vector<Snapshot*> whole;
  for (Snapshot& snapshot : snapshots) {
    if (snapshot.damage.empty()) whole.push_back(&snapshot);
  }
  for (size_t i = 1; i < whole.size(); ++i) {
    if (whole[i - 1]->step >= whole[i]->step) continue;
    drop_if_repeated(*whole[i], ranks_holding(*whole[i], whole[i - 1]->rows()));
  }
  for (size_t i = whole.size(); i-- > 1;) {
    if (whole[i - 1]->step < whole[i]->step)
      drop_if_repeated(*whole[i - 1], whole[i]->frames.size());
  }
  if (dropped.empty()) return;
  notes.push_back(concat("passed over the highest ranks' files of ", dropped.size(),
                         " step(s) from ", dropped.begin()->first, " to ", dropped.rbegin()->first,
                         ", such as ", dropped.begin()->second,
                         ": they repeat atoms of the lower ranks, as the files do that a restart ",
                         "on fewer ranks leaves behind"));
}

}  // namespace riffle::importing
