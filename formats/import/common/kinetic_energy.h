// The `energy` field of particle-in-cell inputs.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "formats/base/particle_mass.h"
#include "formats/import/common/input_schema.h"

namespace riffle::importing {

constexpr const char* kEnergyUnit = "mc^2";

// gamma - 1 for the squared momentum u^2, with u = p / (m c). Unlike sqrt(1 + u^2) - 1, this form
// keeps its precision for slow particles.
inline double kinetic_energy(double u_squared) {
  return u_squared / (1 + std::sqrt(1 + u_squared));
}

// What an energy is computed from.
enum class EnergySource {
  kMomentum,          // in kg m/s, with a mass in kg
  kMasslessMomentum,  // in kg m/s
  kBetaGamma,         // the momentum over m c
  kGamma,
};

// The energy is gamma - 1, or p c in joules if there is no mass.
Field energy_field(EnergySource source);

// `components` has a column for each axis of the momentum, or one for its magnitude or for gamma.
// Only kMomentum needs `masses`, which then has one for each particle.
std::vector<double> energies_of(EnergySource source,
                                std::span<const std::vector<double>> components,
                                std::span<const double> masses);

}  // namespace riffle::importing
