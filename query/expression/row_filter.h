// Applies a predicate to the records of one step, a column at a time, and to their zones.
#pragma once

#include "formats/base/function_ref.h"
#include "formats/log/zone_map.h"
#include "libindex/tile.h"
#include "query/expression/predicate.h"

namespace riffle {

// Safe to share between threads. The constructor's arguments outlive it.
class RowFilter {
 public:
  RowFilter(const Predicate& predicate, const KeyedSchema& schema, const CatalogEntry& step);

  // Holds the key of every record that matches.
  KeyRange keys() const { return reach_.keys; }
  // Whether every record with such a key matches, too.
  bool is_key_range() const { return reach_.exact; }

  // The fields that it tests.
  const FieldList& fields() const { return fields_; }
  // The fields whose zone maps can rule records out. The key is not among them.
  const FieldList& zone_fields() const { return zone_fields_; }
  // False only if no record matches among those whose fields lie in these zones. It asks for the
  // key's zone too.
  bool may_match(FunctionRef<Zone(size_t field)> zone_of) const;

  // Keeps the rows that match. A field is not read if others have settled every row.
  void apply(Tile& tile) const;

 private:
  struct Reach {
    KeyRange keys;
    bool exact;
  };

  Reach reach_of(const Predicate& predicate) const;
  void find_fields(const Predicate& predicate);
  bool may_match(const Predicate& predicate, FunctionRef<Zone(size_t field)> zone_of) const;
  // Of `count` rows from `first` on. A constant predicate needs no tile.
  void evaluate(const Predicate& predicate, Tile* tile, size_t first, size_t count,
                uint8_t* mask) const;

  const Predicate* predicate_;
  const KeyedSchema* schema_;
  const CatalogEntry* step_;
  Reach reach_;
  FieldList fields_;
  FieldList zone_fields_;
};

}  // namespace riffle
