// The size and dimension of a unit that is given as text.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace riffle::exporting {

// Powers of length, mass, time, current, temperature, amount and luminous intensity.
using Dimension = std::array<double, 7>;

constexpr Dimension kDimensionless{};
constexpr Dimension kLength{1};
constexpr Dimension kMass{0, 1};
constexpr Dimension kTime{0, 0, 1};
constexpr Dimension kCharge{0, 0, 1, 1};
constexpr Dimension kMomentum{1, 1, -1};
constexpr Dimension kEnergy{2, 1, -2};

struct SiUnit {
  double size = 1;
  Dimension dimension = kDimensionless;
};

// Reads "kg m s^-1", "MeV/c" or "5.3um". "mc" and "mc^2" need the particle's mass in kg.
std::optional<SiUnit> parse_unit(std::string_view text, std::optional<double> mass = std::nullopt);

// In coulombs, from a number of them, or a quantity such as "-1e" or "2 pC".
double parse_charge(std::string_view text);

}  // namespace riffle::exporting
