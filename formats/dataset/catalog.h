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
  // At least that of every step ever listed, so that an older Riffle refuses the whole dataset.
  uint32_t version = kFormatVersion;
  // A later Riffle's. Whoever rewrites the catalog keeps them.
  NamedParts parts = {};

  const CatalogEntry* find(int64_t step) const;
  bool lists(const StepId& id) const;
  // Adds the entry in its place, or replaces the one of the same step.
  void put(const CatalogEntry& entry, uint32_t step_version);
  // Moves the chosen steps to `obsolete`.
  void retire(FunctionRef<bool(const StepId&)> chosen);

  // The whole file; see sealed_file.h.
  Buffer encode() const;
  static Catalog decode(Bytes file);
};

}  // namespace riffle
