// For each zone of a record run, one field's least and greatest value and whether it holds a NaN.
// A zone is one block, or several where records are so large that a block holds few. Every numeric
// field but the run's key has a map, each in its own frame, so a filter reads only those it needs.
#pragma once

#include <vector>

#include "formats/log/run.h"
#include "formats/schema/schema.h"

namespace riffle {

struct Zone {
  KeyRange keys = KeyRange::none();  // of the values that are not NaN
  bool has_nan = false;

  void include(const Zone& other) {
    keys.include(other.keys);
    has_nan = has_nan || other.has_nan;
  }
  bool operator==(const Zone&) const = default;
};

constexpr size_t blocks_in_zone(size_t block_rows) { return divide_up(128, block_rows); }

inline size_t zone_count(const Run& run) {
  return divide_up(run.block_count(), blocks_in_zone(run.block_rows));
}

inline bool has_zone_map(const KeyedSchema& schema, size_t field) {
  return field != schema.key && is_numeric(schema.fields()[field].type);
}

// Where a field's frame lies among the maps of all fields. After the last field, they end.
Extent zone_map_frame(const KeyedSchema& schema, size_t zones, size_t field);
// The same in a log. Fails unless the maps fill the frames that the run has for them.
Extent zone_map_extent(const KeyedSchema& schema, const Run& run, size_t field);

// A run's bounds are the payloads of such maps, with the whole run as their one zone.
size_t run_bounds_size(const KeyedSchema& schema);
// Of a field that has a map, in a run that has bounds.
Zone run_bound(const KeyedSchema& schema, const Run& run, size_t field);

// The payload: the low and high key of each zone at the field's width, then a NaN bit for each.
class ZoneMap {
 public:
  // A map of `zones` empty zones.
  ZoneMap(riffle_type type, size_t zones);
  static ZoneMap decode(Buffer payload, riffle_type type, size_t zones);

  Zone get(size_t zone) const;
  void set(size_t zone, const Zone& value);
  Bytes bytes() const { return payload_; }

 private:
  ZoneMap(Buffer payload, riffle_type type, size_t zones);

  size_t width_;
  size_t nan_bits_;  // where they start
  Buffer payload_;
};

// A value at a time.
Zone scan_zone(riffle_type type, StridedValues values, size_t count);

}  // namespace riffle
