// Finds the zones of all fields of a block in a few vector passes down its rows.
#pragma once

#include <vector>

#include "formats/base/vector_kernels.h"
#include "formats/log/zone_map.h"

namespace riffle {

class ZoneScanner {
 public:
  // `schema` outlives the scanner.
  explicit ZoneScanner(const KeyedSchema& schema, const VectorKernels& kernels = vector_kernels());

  // The fields that have zone maps, in the schema's order.
  const std::vector<const Field*>& fields() const { return fields_; }

  // Fills one zone for each of those. kGroupBytes after the rows must be readable.
  void scan(const uint8_t* rows, size_t count, Zone* zones) const;

 private:
  struct Group {
    ElementGroup elements;
    std::vector<size_t> members;  // positions in fields_
  };

  const VectorKernels& kernels_;
  size_t row_size_;
  std::vector<const Field*> fields_;
  std::vector<Group> groups_;
};

}  // namespace riffle
