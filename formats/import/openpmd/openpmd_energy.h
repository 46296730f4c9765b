// Whether the energy of an openPMD species can be known, and from which records.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/import/common/kinetic_energy.h"
#include "formats/import/openpmd/openpmd_records.h"

namespace riffle::importing {

struct OpenPmdEnergy {
  // `values` are the totals of `inputs`, in their order.
  std::vector<double> compute(Interval rows, const std::vector<std::vector<double>>& values,
                              const std::vector<double>& weights) const;

  EnergySource source = EnergySource::kMomentum;
  std::vector<const OpenPmdComponent*> inputs;
  const OpenPmdComponent* mass_record = nullptr;
  std::optional<double> mass;  // if there is no record
};

// The result points into `records`. What the user should know goes to the outline.
std::optional<OpenPmdEnergy> find_energy(const TreeNode& species, const OpenPmdRecords& records,
                                         std::optional<double> given_mass, TreeOutline& outline);

}  // namespace riffle::importing
