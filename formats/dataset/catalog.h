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

// An immutable file with some consecutive steps of a long catalog.
struct CatalogPage {
  uint64_t id = 0;
  uint64_t checksum = 0;
  uint64_t steps = 0;
  int64_t last_step = 0;

  // The whole file.
  static Buffer encode(std::span<const CatalogEntry> entries);
  // Adds its steps to those before it.
  void decode(Bytes file, std::vector<CatalogEntry>& entries) const;
};

struct Catalog {
  uint64_t writer = 0;    // the job that opened the dataset last; no other may add steps
  uint64_t sequence = 0;  // of the latest step committed
  KeyedSchema schema;
  Values attributes;
  std::vector<CatalogEntry> steps;  // ascending
  // Directories whose steps were all replaced or dropped, and which may still be there. A whole
  // step is removed only on this evidence, never for being unlisted.
  std::vector<StepId> obsolete = {};
  // At least that of every step ever listed, so that an older Riffle refuses the whole dataset.
  uint32_t version = kFormatVersion;
  // A later Riffle's. Whoever rewrites the catalog keeps them.
  NamedParts parts = {};
  // Those with the steps before `steps`. None if the whole catalog has been read.
  std::vector<CatalogPage> pages = {};

  const CatalogEntry* find(int64_t step) const;
  bool lists(const StepId& id) const;
  // The directories of its steps, ascending.
  std::vector<StepId> homes() const;
  bool ends_before(int64_t step) const;
  // Adds the entry in its place, or replaces the one of the same step.
  void put(const CatalogEntry& entry, uint32_t step_version);
  // Takes the chosen steps off, and makes obsolete the directories that no other step is in.
  void retire(FunctionRef<bool(const StepId&)> chosen);

  // The whole file; see sealed_file.h.
  Buffer encode() const;
  static Catalog decode(Bytes file);
};

}  // namespace riffle
