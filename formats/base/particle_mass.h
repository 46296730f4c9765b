// The masses of particles that people name.
#pragma once

#include <optional>
#include <string_view>

namespace riffle {

constexpr double kSpeedOfLight = 299792458;  // m/s

// In kg, for a name of openPMD's SpeciesType extension such as "electron" or "anti-proton".
std::optional<double> mass_of_species(std::string_view name);

// Reads a number of kilograms, or the name of a species.
double parse_mass(std::string_view text);

}  // namespace riffle
