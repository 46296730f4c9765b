#include "formats/export/openpmd/si_unit.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "formats/base/error.h"
#include "formats/base/particle_mass.h"
#include "formats/base/words.h"

namespace riffle::exporting {
namespace {

constexpr double kElementaryCharge = 1.602176634e-19;
constexpr double kDalton = 1.66053906892e-27;  // CODATA 2022

struct Symbol {
  std::string_view name;
  SiUnit unit;
  bool takes_prefix = true;
};

constexpr auto kSymbols = std::to_array<Symbol>({
    {"m", {1, kLength}},
    {"g", {1e-3, kMass}},
    {"s", {1, kTime}},
    {"A", {1, {0, 0, 0, 1}}},
    {"K", {1, {0, 0, 0, 0, 1}}},
    {"mol", {1, {0, 0, 0, 0, 0, 1}}},
    {"cd", {1, {0, 0, 0, 0, 0, 0, 1}}},
    {"rad", {}},
    {"Hz", {1, {0, 0, -1}}},
    {"N", {1, {1, 1, -2}}},
    {"Pa", {1, {-1, 1, -2}}},
    {"J", {1, kEnergy}},
    {"W", {1, {2, 1, -3}}},
    {"C", {1, kCharge}},
    {"V", {1, {2, 1, -3, -1}}},
    {"T", {1, {0, 1, -2, -1}}},
    {"eV", {kElementaryCharge, kEnergy}},
    {"Da", {kDalton, kMass}},
    {"kg", {1, kMass}, false},
    {"u", {kDalton, kMass}, false},
    {"amu", {kDalton, kMass}, false},
    {"erg", {1e-7, kEnergy}, false},
    {"Å", {1e-10, kLength}, false},
    {"\u212b", {1e-10, kLength}, false},  // the angstrom sign, which looks the same
    {"angstrom", {1e-10, kLength}, false},
    {"Angstrom", {1e-10, kLength}, false},
    {"e", {kElementaryCharge, kCharge}, false},
    {"c", {kSpeedOfLight, {1, 0, -1}}, false},
});

constexpr auto kPrefixes = std::to_array<std::pair<std::string_view, double>>({
    {"a", 1e-18},
    {"f", 1e-15},
    {"p", 1e-12},
    {"n", 1e-9},
    {"u", 1e-6},
    {"µ", 1e-6},
    {"μ", 1e-6},
    {"m", 1e-3},
    {"c", 1e-2},
    {"k", 1e3},
    {"M", 1e6},
    {"G", 1e9},
    {"T", 1e12},
    {"P", 1e15},
});

std::optional<SiUnit> find_symbol(std::string_view word) {
  if (word == "kT") return std::nullopt;  // more often a thermal energy than kiloteslas
  for (const Symbol& symbol : kSymbols) {
    if (word == symbol.name) return symbol.unit;
  }
  for (const auto& [prefix, size] : kPrefixes) {
    if (!word.starts_with(prefix)) continue;
    for (const Symbol& symbol : kSymbols) {
      if (symbol.takes_prefix && word.substr(prefix.size()) == symbol.name) {
        return SiUnit{size * symbol.unit.size, symbol.unit.dimension};
      }
    }
  }
  return std::nullopt;
}

// A number, a symbol with or without a power, or a number and then such a symbol.
std::optional<SiUnit> parse_factor(std::string_view word, std::optional<double> mass) {
  double number = 1;
  if (word.find_first_of("0123456789.") == 0) {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc()) return std::nullopt;
    word.remove_prefix(end - word.data());
    if (word.empty()) return SiUnit{number};
  }
  if (word == "mc" || word == "mc^2") {
    if (!mass || *mass == 0) return std::nullopt;
    const double mc = number * *mass * kSpeedOfLight;
    return word == "mc" ? SiUnit{mc, kMomentum} : SiUnit{mc * kSpeedOfLight, kEnergy};
  }
  const size_t caret = word.find('^');
  const auto power =
      caret == std::string_view::npos ? 1 : parse_number<double>(word.substr(caret + 1));
  std::optional<SiUnit> unit = find_symbol(word.substr(0, caret));
  if (!unit || !power || !std::isfinite(*power)) return std::nullopt;
  unit->size = number * std::pow(unit->size, *power);
  for (double& each : unit->dimension) each *= *power;
  return unit;
}

}  // namespace

std::optional<SiUnit> parse_unit(std::string_view text, std::optional<double> mass) {
  SiUnit unit;
  bool divides = false;
  bool after_metre = false;
  std::string with_carets;
  for (const char c : text) {
    if (c == '*' && with_carets.ends_with('*')) {
      with_carets.back() = '^';
    } else {
      with_carets += c;
    }
  }
  for (text = trim(with_carets); !text.empty();) {
    const std::string_view word = text.substr(0, text.find_first_of(" */"));
    // Whoever writes "m c" or "m*c^2" means a mass.
    if (after_metre && !divides && (word == "c" || word.starts_with("c^"))) return std::nullopt;
    after_metre = word == "m";
    const std::optional<SiUnit> factor = parse_factor(word, mass);
    if (!factor) return std::nullopt;
    unit.size = divides ? unit.size / factor->size : unit.size * factor->size;
    for (size_t i = 0; i < unit.dimension.size(); ++i) {
      unit.dimension[i] += divides ? -factor->dimension[i] : factor->dimension[i];
    }
    text = trim(text.substr(word.size()));
    if (text.empty()) break;
    // "J/kg K" is read in both ways.
    if (divides && text.front() != '/') return std::nullopt;
    divides = text.front() == '/';
    if (divides || text.front() == '*') text = trim(text.substr(1));
    if (text.empty()) return std::nullopt;
  }
  return std::isnormal(unit.size) ? std::optional(unit) : std::nullopt;
}

double parse_charge(std::string_view text) {
  if (const auto number = parse_number<double>(text); number && std::isfinite(*number)) {
    return *number;
  }
  std::string_view magnitude = trim(text);
  const bool is_negative = magnitude.starts_with('-');
  if (is_negative || magnitude.starts_with('+')) magnitude.remove_prefix(1);
  if (magnitude == "0e") return 0;
  const std::optional<SiUnit> unit = parse_unit(magnitude);
  if (!unit || unit->dimension != kCharge) {
    fail(RIFFLE_INVALID_ARGUMENT, "'", text, "' is not a charge; give coulombs, or elementary ",
         "charges as in -1e or 2e", lookalike_in(text));
  }
  return is_negative ? -unit->size : unit->size;
}

}  // namespace riffle::exporting
