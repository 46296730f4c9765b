// The runs in a LAMMPS input. A new one starts wherever the step number does not rise: after
// `reset_timestep`, or after a restart from a checkpoint.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/import/common/input.h"
#include "formats/import/common/step_losses.h"
#include "formats/import/lammps/lammps_frames.h"

namespace riffle::importing {

// What LAMMPS wrote at one time: a frame from each rank's file.
struct Snapshot {
  uint64_t rows() const;

  std::optional<int64_t> step;  // set if it is whole
  std::vector<const LammpsFrame*> frames;
  std::string damage;  // empty if it is whole
};

struct LammpsSteps {
  std::map<int64_t, std::vector<const LammpsFrame*>> frames;
  size_t lammps_runs = 0;  // how many they were chosen from
};

// Gives the wanted steps of the LAMMPS run that `options` names, or else the last whole snapshot of
// each, and adds the notes and losses to `contents`. `snapshots` are in the order they were
// written.
LammpsSteps choose_snapshots(const std::vector<Snapshot>& snapshots, StepLosses losses,
                             const InputOptions& options, Contents& contents);

}  // namespace riffle::importing
