// Which openPMD record each column becomes, and what else a species needs. No value is converted.
#pragma once

#include "formats/export/openpmd/openpmd_export.h"
#include "formats/export/openpmd/si_unit.h"

namespace riffle::exporting {

struct ComponentPlan {
  std::string axis;              // empty in a scalar record
  std::optional<size_t> column;  // or else all particles have the `constant`
  double constant = 0;
  double unit_si = 1;
  size_t offset = 0;  // of its 8 bytes in a value that is not a number
};

struct RecordPlan {
  std::string name;
  Dimension dimension = kDimensionless;
  std::vector<ComponentPlan> components = {};
  std::string comment = {};
};

struct SpeciesPlan {
  std::string name;
  double time_unit_si = 1;
  std::vector<RecordPlan> records;
  std::vector<std::string> notes;  // what is unknown or assumed
};

SpeciesPlan plan_species(const std::vector<Column>& columns, const Origin& origin,
                         const OpenPmdOptions& options);

// The attribute's value, if it is one finite number.
std::optional<double> number_of(const Values& attributes, std::string_view name);

}  // namespace riffle::exporting
