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

inline bool has_zone_map(const Schema& schema, size_t key_field, size_t field) {
  return field != key_field && is_numeric(schema.fields()[field].type);
}

// The frame of a field that has a map. Fails unless the maps fill the run's side frames.
Extent zone_map_extent(const Schema& schema, const Run& run, size_t field);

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

// The zone of one field of `count` rows, a value at a time.
Zone scan_zone(const Field& field, const uint8_t* rows, size_t row_size, size_t count);

}  // namespace riffle
