#include "formats/import/common/kinetic_energy.h"

namespace riffle::importing {

Field energy_field(EnergySource source) {
  return {"energy", RIFFLE_F64, source == EnergySource::kMasslessMomentum ? "J" : kEnergyUnit};
}

std::vector<double> energies_of(EnergySource source,
                                std::span<const std::vector<double>> components,
                                std::span<const double> masses) {
  if (source == EnergySource::kGamma) {
    std::vector<double> energies = components.front();
    for (double& energy : energies) energy -= 1;
    return energies;
  }
  std::vector<double> energies(components.front().size());  // squares, until all axes are in
  for (const std::vector<double>& component : components) {
    for (size_t i = 0; i < energies.size(); ++i) {
      const double u = source == EnergySource::kMomentum
                           ? component[i] / (masses[i] * kSpeedOfLight)
                           : component[i];
      energies[i] += u * u;
    }
  }
  for (double& energy : energies) {
    energy = source == EnergySource::kMasslessMomentum ? std::sqrt(energy) * kSpeedOfLight
                                                       : kinetic_energy(energy);
  }
  return energies;
}

}  // namespace riffle::importing
