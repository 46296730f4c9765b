// Applies a predicate to the records of one step, a column at a time, and to their zones.
#pragma once

#include "formats/base/function_ref.h"
#include "formats/log/zone_map.h"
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

  // The fields whose zone maps can rule records out. The key is not among them.
  const std::vector<size_t>& zone_fields() const { return zone_fields_; }
  // False only if no record matches among those whose fields lie in these zones. It asks for the
  // key's zone too.
  bool may_match(FunctionRef<Zone(size_t field)> zone_of) const;

  bool matches(const uint8_t* record) const;
  // Copies the records that match to `out`, which may be where they are, and returns their number.
  size_t select(Bytes records, uint8_t* out) const;

 private:
  struct Reach {
    KeyRange keys;
    bool exact;
  };

  Reach reach_of(const Predicate& predicate) const;
  void find_zone_fields(const Predicate& predicate);
  bool may_match(const Predicate& predicate, FunctionRef<Zone(size_t field)> zone_of) const;
  void evaluate(const Predicate& predicate, const uint8_t* records, size_t count,
                uint8_t* mask) const;

  const Predicate* predicate_;
  const KeyedSchema* schema_;
  const CatalogEntry* step_;
  Reach reach_;
  std::vector<size_t> zone_fields_;
};

}  // namespace riffle
