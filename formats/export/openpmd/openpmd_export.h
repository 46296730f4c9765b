// Records out as an openPMD 1.1 series in HDF5, with one species.
#pragma once

#include <functional>
#include <optional>

#include "formats/export/table_writer.h"
#include "formats/schema/values.h"

namespace riffle::exporting {

// What the user says, in place of what the dataset does.
struct OpenPmdOptions {
  std::string species;
  std::optional<double> mass;      // kg
  std::optional<double> charge;    // C
  std::vector<std::string> units;  // each as in "x,y,z=5.3um"

  bool operator==(const OpenPmdOptions&) const = default;
};

// The dataset that the rows are from.
struct Origin {
  std::vector<int64_t> steps;  // the chosen ones, ascending; each is written, with rows or without
  std::vector<double> times;
  Values attributes;
  std::function<Values(int64_t step)> step_attributes;
  std::string riffle_version;
  std::string key;
  std::string id;      // may be empty
  std::string weight;  // may be empty
};

using Notify = std::function<void(const std::string& note)>;

// The rows need a column "step" that ascends. With %T in the path, each step gets a file, and none
// appears before all are whole.
std::unique_ptr<TableWriter> open_openpmd(const std::string& path, std::vector<Column> columns,
                                          Origin origin, const OpenPmdOptions& options,
                                          const Notify& notify);

}  // namespace riffle::exporting
