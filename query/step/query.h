// What a query asks for.
#pragma once

#include "query/dataset/dataset.h"
#include "query/expression/names.h"
#include "query/expression/predicate.h"

namespace riffle {

constexpr uint64_t kNoLimit = std::numeric_limits<uint64_t>::max();

struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;
  bool is_as_stored = false;  // and not in the order of the keys

  // Where part `part` of `total` things starts. Parts differ by at most one thing; as `turn` goes
  // up, they take turns at being the larger.
  uint64_t start(uint64_t part, uint64_t total, uint64_t turn) const {
    return static_cast<uint64_t>((__uint128_t{total} * part + turn % count) / count);
  }
};

struct Query {
  // Every record of every step that the dataset now shows.
  explicit Query(std::shared_ptr<Dataset> of)
      : dataset(std::move(of)),
        catalog(dataset->catalog()),
        steps(catalog->steps),
        names(dataset->schema()) {}

  void choose(std::vector<CatalogEntry> entries) {
    chosen_ = std::make_shared<const std::vector<CatalogEntry>>(std::move(entries));
    steps = *chosen_;
  }

  // Those that the columns are made of.
  FieldList fields() const {
    if (columns.empty()) return dataset->schema().all_fields();
    FieldList list;
    for (const Column& column : columns) column.add_fields(list);
    return list;
  }

  std::shared_ptr<Dataset> dataset;
  std::shared_ptr<const Catalog> catalog;
  std::span<const CatalogEntry> steps;  // some of those in `catalog`, ascending
  Names names;
  KeyRange keys;                            // by default all, NaN too
  std::shared_ptr<const Predicate> where;   // may be null
  std::shared_ptr<const RecordSet> sample;  // may be null
  std::vector<Column> columns;              // if empty, the step and then every field
  uint64_t limit = kNoLimit;
  Shard shard;
  bool unordered = false;
  bool skip_damaged = false;

 private:
  std::shared_ptr<const std::vector<CatalogEntry>> chosen_;
};

}  // namespace riffle
