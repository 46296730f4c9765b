#include "formats/import/openpmd/openpmd_energy.h"

#include <algorithm>
#include <cmath>

namespace riffle::importing {
namespace {

using Components = std::vector<const OpenPmdComponent*>;

// The components that give the momentum's whole magnitude, or none. `axes` gets those that exist.
Components whole_momentum(const OpenPmdRecords& records, std::vector<std::string>& axes) {
  Components momentum;
  for (const OpenPmdComponent& component : records.components()) {
    if (component.record != "momentum") continue;
    momentum.push_back(&component);
    axes.push_back(component.axis);
  }
  // ImpactX's x, y and t are deviations from a reference particle, not a vector in space.
  for (const std::string_view whole : {"", "x, y, z", "r, t, z", "r, theta, z", "phi, r, z"}) {
    if (!momentum.empty() && join(axes) == whole) return momentum;
  }
  const OpenPmdComponent* total = records.find("totalMomentum");
  return total == nullptr ? Components() : Components{total};
}

// A momentum that is declared dimensionless is either beta gamma, or in kg m/s from a writer that
// left openPMD-api's default in place. The values tell: 1e-12 kg m/s is 2 PeV/c.
bool is_beta_gamma(const Components& momentum, uint64_t count, bool mass_is_known) {
  constexpr double kLargestInSi = 1e-12;
  constexpr uint64_t kProbedRows = 4096;
  for (const OpenPmdComponent* component : momentum) {
    if (!component->dimensionless || component->unit_si != 1 || component->weighting_power != 0) {
      return false;
    }
  }
  for (uint64_t first = 0; first < count; first += kProbedRows) {
    double largest = 0;
    for (const OpenPmdComponent* component : momentum) {
      for (const double value :
           component->read({first, std::min(count, first + kProbedRows)}, {})) {
        largest = std::max(largest, std::abs(value));
      }
    }
    if (largest > 0) return largest > kLargestInSi;
  }
  return !mass_is_known;
}

// Without the weights, a momentum and a mass fit together only if both include the same power.
bool lacks_weights(const OpenPmdRecords& records, const OpenPmdEnergy& energy) {
  const double power = energy.mass_record == nullptr ? 0 : energy.mass_record->weighting_power;
  return records.find("weighting") == nullptr &&
         std::ranges::any_of(energy.inputs, [&](const OpenPmdComponent* component) {
           return component->weighting_power != power;
         });
}

}  // namespace

std::vector<double> OpenPmdEnergy::compute(Interval rows,
                                           const std::vector<std::vector<double>>& values,
                                           const std::vector<double>& weights) const {
  return energies_of(source, values,
                     mass_record != nullptr ? mass_record->read(rows, weights)
                                            : std::vector(rows.size(), mass.value_or(0)));
}

std::optional<OpenPmdEnergy> find_energy(const TreeNode& species, const OpenPmdRecords& records,
                                         std::optional<double> given_mass, TreeOutline& outline) {
  OpenPmdEnergy energy;
  const OpenPmdComponent* stored_mass = records.find("mass");
  const std::string type = species.text("speciesType").value_or("");
  if (given_mass || stored_mass == nullptr) {
    energy.mass = given_mass ? given_mass : mass_of_species(type);
  } else if (stored_mass->constant == 0.0) {
    energy.mass = 0;
  } else {
    energy.mass_record = stored_mass;
  }
  // The files' own record `energy` is used, unless they or the user state a mass.
  if (records.find("energy") != nullptr && energy.mass_record == nullptr && !given_mass) {
    return std::nullopt;
  }

  std::vector<std::string> axes;
  energy.inputs = whole_momentum(records, axes);
  const bool mass_is_known = energy.mass || energy.mass_record != nullptr;
  std::string obstacle;
  if (energy.inputs.empty()) {
    if (!axes.empty())
      obstacle = concat("the momentum has only ", join(axes), ", and not all of x, y and z");
    if (axes.empty() && given_mass) obstacle = "the species has no momentum";
  } else if (is_beta_gamma(energy.inputs, records.count(), mass_is_known)) {
    energy.source = EnergySource::kBetaGamma;
    outline.notes.emplace_back("took the momentum, which has no dimension, as beta gamma");
    return energy;
  } else if (!mass_is_known) {
    obstacle =
        concat(type.empty() ? "the files give no mass" : "the mass of '" + type + "' is not known",
               "; add --mass KG, --mass electron or --mass proton");
  } else if (lacks_weights(records, energy)) {
    obstacle = "the momentum or the mass is that of a macroparticle, and there is no weighting";
  } else {
    if (energy.mass == 0.0) energy.source = EnergySource::kMasslessMomentum;
    if (given_mass && (stored_mass != nullptr || mass_of_species(type))) {
      outline.notes.emplace_back("the energy is from --mass, and not from the files' own mass");
    }
    return energy;
  }

  // FBPIC can write gamma without the momentum.
  const OpenPmdComponent* gamma = records.find("gamma");
  if (gamma != nullptr && gamma->unit.empty() && records.find("energy") == nullptr) {
    return OpenPmdEnergy{EnergySource::kGamma, {gamma}, nullptr, energy.mass};
  }
  outline.why_no_energy = std::move(obstacle);
  return std::nullopt;
}

}  // namespace riffle::importing
