// The attributes of an openPMD export's root that let it be read back as it was.
#pragma once

#include <span>
#include <string>

#include "formats/base/error.h"

namespace riffle {

// Followed by a field's number from 0. Text with the path of its dataset in the species, and its
// name, type, unit and scale, between tabs. For bytes it is the path of a record, whose components
// 0, 1 and so on have 8 bytes each as u64. An id is u64 too, whatever its type.
constexpr const char* kExportedField = "riffleField";

// A field's scale and the iterations' timeUnitSI are repeated, to tell when a tool changed them.
constexpr const char* kExportedTimeUnit = "riffleTimeUnitSI";

inline std::string exported_scale(double unit_si, std::span<const double> dimension) {
  std::string scale = concat(unit_si);
  for (const double power : dimension) scale += concat(' ', power);
  return scale;
}

// Followed by the name of one of the dataset's attributes.
constexpr const char* kExportedAttribute = "dataset_";

// The names of these fields, if they were exported.
constexpr const char* kExportedKey = "riffleKey";
constexpr const char* kExportedId = "riffleId";
constexpr const char* kExportedWeight = "riffleWeight";

}  // namespace riffle
