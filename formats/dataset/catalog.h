// A dataset's catalog: the list of committed steps. A step exists if and only if it is listed here.
#pragma once

#include <vector>

#include "formats/base/function_ref.h"
#include "formats/dataset/manifest.h"

namespace riffle {

struct CatalogEntry {
  StepId id;
  double time = 0;
  uint64_t records = 0;
  uint64_t manifest_checksum = 0;
};

struct Catalog {
  uint64_t writer = 0;    // the job that opened the dataset last; no other may add steps
  uint64_t sequence = 0;  // of the latest step committed
  KeyedSchema schema;
  Values attributes;
  std::vector<CatalogEntry> steps;  // ascending
  // Attempts that were replaced or dropped, and whose files may still be there. A whole step is
  // removed only on this evidence, never for being unlisted.
  std::vector<StepId> obsolete = {};

  const CatalogEntry* find(int64_t step) const;
  bool lists(const StepId& id) const;
  // Adds the entry in its place, or replaces the one of the same step.
  void put(const CatalogEntry& entry);
  // Moves the chosen steps to `obsolete`.
  void retire(FunctionRef<bool(const StepId&)> chosen);

  // The body of the file; see sealed_file.h.
  Buffer encode() const;
  static Catalog decode(Bytes body);
};

}  // namespace riffle
