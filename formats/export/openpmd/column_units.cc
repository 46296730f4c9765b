#include "formats/export/openpmd/column_units.h"

#include <algorithm>

#include "formats/base/words.h"
#include "formats/export/openpmd/si_unit.h"

namespace riffle::exporting {
namespace {

// As the manual of LAMMPS's command `units` has them. The style lj has no scale.
struct LammpsStyle {
  std::string_view name, length, time, mass, velocity, force, charge;
};

constexpr auto kLammpsStyles = std::to_array<LammpsStyle>({
    {"real", "Å", "fs", "u", "Å/fs", "6.947695457055374e-21 J/Å", "e"},
    {"metal", "Å", "ps", "u", "Å/ps", "eV/Å", "e"},
    {"si", "m", "s", "kg", "m/s", "N", "C"},
    {"cgs", "cm", "s", "g", "cm/s", "g cm/s^2", "3.3356409519815207e-10 C"},
    {"electron", "5.29177210544e-11 m", "fs", "u", "5.29177210544e-11 m/1.03275fs",
     "8.2387235038e-8 N", "e"},
    {"micro", "um", "us", "pg", "um/us", "pg um/us^2", "pC"},
    {"nano", "nm", "ns", "ag", "nm/ns", "ag nm/ns^2", "e"},
});

std::string_view lammps_unit(const LammpsStyle& style, std::string_view column) {
  for (const char axis : {'x', 'y', 'z'}) {
    if (column == concat(axis) || column == concat(axis, 'u')) return style.length;
    if (column == concat('v', axis)) return style.velocity;
    if (column == concat('f', axis)) return style.force;
  }
  if (column == "time") return style.time;
  if (column == "mass") return style.mass;
  return column == "q" ? style.charge : "";
}

std::string unit_in_dataset(const Column& column, const Origin& origin) {
  if (column.name == "time") {
    // A step whose input gave no time has its number for one.
    const auto is_same = [](int64_t step, double time) {
      return static_cast<double>(step) == time;
    };
    if (std::ranges::equal(origin.steps, origin.times, is_same)) return "";
    if (origin.attributes.find("openPMD") != nullptr) return "s";
  }
  const auto style = std::ranges::find(kLammpsStyles, text_of(origin, "units"), &LammpsStyle::name);
  if (!column.unit.empty() || style == kLammpsStyles.end()) return column.unit;
  return std::string(lammps_unit(*style, column.name));
}

// A name may itself have commas, so the longest that fits is taken.
size_t take_column(std::string_view& list, const std::vector<Column>& columns) {
  for (size_t end = list.size(); end != 0 && end != std::string_view::npos;
       end = list.rfind(',', end - 1)) {
    const size_t column = find_column(columns, std::string(trim(list.substr(0, end))));
    if (column == columns.size()) continue;
    list.remove_prefix(std::min(end + 1, list.size()));
    return column;
  }
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  const std::string_view name = trim(list.substr(0, list.find(',')));
  fail(RIFFLE_INVALID_ARGUMENT, "--unit: no column '", name, "' is written; ",
       suggest(name, names));
}

}  // namespace

std::string text_of(const Origin& origin, std::string_view name) {
  const Value* value = origin.attributes.find(name);
  if (value == nullptr || value->type != RIFFLE_TEXT) return "";
  return {value->bytes().begin(), value->bytes().end()};
}

std::vector<std::string> column_units(const std::vector<Column>& columns, const Origin& origin,
                                      const OpenPmdOptions& options) {
  std::vector<std::string> units;
  units.reserve(columns.size());
  for (const Column& column : columns) units.push_back(unit_in_dataset(column, origin));
  for (const std::string_view given : options.units) {
    const size_t equals = std::min(given.rfind('='), given.size());
    std::string_view list = trim(given.substr(0, equals));
    const std::string_view unit = trim(given.substr(std::min(equals + 1, given.size())));
    if (list.empty() || unit.empty()) {
      fail(RIFFLE_INVALID_ARGUMENT, "--unit: '", given, "' is not A,B=UNIT, such as x,y,z=5.3um");
    }
    const std::optional<SiUnit> parsed = parse_unit(unit, /*mass=*/1);
    if (!parsed) {
      fail(RIFFLE_INVALID_ARGUMENT, "--unit: '", unit, "' is not a known unit; write it as in ",
           "5.3um, MeV/c, mc or '2e-3 kg m s^-1'", lookalike_in(unit));
    }
    while (!list.empty()) {
      const size_t column = take_column(list, columns);
      if (columns[column].name == "time" && parsed->dimension != kTime) {
        fail(RIFFLE_INVALID_ARGUMENT, "--unit: '", unit, "' is not a time, such as 17.7fs");
      }
      // The column would stop being a position.
      const std::string& name = columns[column].name;
      if ((name == "x" || name == "y" || name == "z") && parsed->dimension == kDimensionless &&
          parsed->size != 1) {
        fail(RIFFLE_INVALID_ARGUMENT, "--unit: '", unit,
             "' is not a length, such as 5.3um or 5.3e-6m");
      }
      units[column] = unit;
    }
  }
  return units;
}

}  // namespace riffle::exporting
