#include "formats/base/particle_mass.h"

#include <array>
#include <cmath>
#include <utility>

#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle {

std::optional<double> mass_of_species(std::string_view name) {
  // CODATA 2022.
  constexpr std::array<std::pair<std::string_view, double>, 7> kMasses{{
      {"electron", 9.1093837139e-31},
      {"positron", 9.1093837139e-31},
      {"muon", 1.883531627e-28},
      {"proton", 1.67262192595e-27},
      {"neutron", 1.67492750056e-27},
      {"deuteron", 3.3435837768e-27},
      {"photon", 0},
  }};
  const std::string lower = lower_case(trim(name));
  std::string_view particle = lower;
  if (particle.ends_with(';')) particle.remove_suffix(1);  // a list of one
  for (const std::string_view prefix : {"anti-", "anti_", "anti"}) {
    if (particle.starts_with(prefix)) particle.remove_prefix(prefix.size());
  }
  for (const auto& [known, mass] : kMasses) {
    if (known == particle) return mass;
  }
  return std::nullopt;
}

double parse_mass(std::string_view text) {
  if (const auto known = mass_of_species(text)) return *known;
  const auto number = parse_number<double>(text);
  if (!number || !std::isfinite(*number) || *number < 0) {
    fail(RIFFLE_INVALID_ARGUMENT, "'", text, "' is not a mass; give kilograms, as in 6.64e-27, or ",
         "electron, positron, muon, proton, neutron, deuteron or photon");
  }
  return *number;
}

}  // namespace riffle
