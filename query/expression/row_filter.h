// Applies a predicate to the records of one step, a column at a time, and to their zones.
#pragma once

#include <atomic>

#include "formats/base/function_ref.h"
#include "query/expression/predicate.h"

namespace riffle {

// Safe to share between threads. The schema and the step outlive it.
class RowFilter {
 public:
  using ZoneOf = FunctionRef<Zone(size_t field)>;

  // The keys of a field's values in the records that match.
  struct Reach {
    KeyRange keys;
    bool exact;  // every record with such a value matches
  };

  RowFilter(std::shared_ptr<const Predicate> predicate, const KeyedSchema& schema,
            const CatalogEntry& step);

  const Predicate& predicate() const { return *predicate_; }
  // Holds the key of every record that matches.
  KeyRange keys() const { return reach_.keys; }
  // Whether every record with such a key matches, too.
  bool is_key_range() const { return reach_.exact; }

  // The same two for any numeric field.
  Reach reach(size_t field) const { return reach_of(*predicate_, field); }
  // The fields that it tests.
  const FieldList& fields() const { return fields_; }
  // The fields whose zone maps can rule records out. The key is not among them.
  const FieldList& zone_fields() const { return zone_fields_; }
  // False only if no record matches among those of some blocks, whose fields lie in these zones. It
  // asks for the key's zone too.
  bool may_match(BlockRange blocks, ZoneOf zone_of) const;

  // Keeps the rows of this block that match. A field is not read if others have settled every row.
  void apply(Tile& tile, Target block) const;

  // Readers tell it how many of some blocks had a match. It and its copies then know whether over a
  // quarter have had one of late.
  void note_blocks(size_t matching, size_t all) const;
  bool matches_many_blocks() const { return *credit_ > kMostCredit / 2; }

 private:
  static constexpr int64_t kMostCredit = 64;

  Reach reach_of(const Predicate& predicate, size_t field) const;
  void find_fields(const Predicate& predicate);
  Interval bounds_of(const Column& column, ZoneOf zone_of) const;
  bool may_match(const Predicate& predicate, BlockRange blocks, ZoneOf zone_of) const;
  void evaluate(const Predicate& predicate, const TileRows& rows, uint8_t* mask) const;

  std::shared_ptr<const Predicate> predicate_;
  const KeyedSchema* schema_;
  const CatalogEntry* step_;
  Reach reach_;
  FieldList fields_;
  FieldList zone_fields_;
  std::shared_ptr<std::atomic<int64_t>> credit_ = std::make_shared<std::atomic<int64_t>>(0);
};

}  // namespace riffle
