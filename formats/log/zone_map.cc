#include "formats/log/zone_map.h"

#include "formats/base/checksum.h"

namespace riffle {
namespace {

size_t payload_size(riffle_type type, size_t zones) {
  return 2 * zones * type_size(type) + (is_float(type) ? divide_up(zones, 8) : 0);
}

// Calls visitor with an unsigned integer of `width` bytes.
template <typename Visitor>
auto visit_width(size_t width, Visitor visitor) {
  return width == 4   ? visitor(uint32_t{})
         : width == 8 ? visitor(uint64_t{})
         : width == 2 ? visitor(uint16_t{})
                      : visitor(uint8_t{});
}

// Of the maps of the fields before `end`, with `extra` bytes after each.
size_t size_of_maps(const KeyedSchema& schema, size_t zones, size_t extra, size_t end) {
  size_t size = 0;
  for (size_t field = 0; field < end; ++field) {
    if (has_zone_map(schema, field))
      size += payload_size(schema.fields()[field].type, zones) + extra;
  }
  return size;
}

}  // namespace

Extent zone_map_frame(const KeyedSchema& schema, size_t zones, size_t field) {
  const bool has_map = field < schema.fields().size() && has_zone_map(schema, field);
  return {size_of_maps(schema, zones, kChecksumSize, field),
          has_map ? payload_size(schema.fields()[field].type, zones) + kChecksumSize : 0};
}

Extent zone_map_extent(const KeyedSchema& schema, const Run& run, size_t field) {
  expect(zone_map_frame(schema, zone_count(run), schema.fields().size()).offset == run.table().size,
         "the zone maps do not fit their run");
  const Extent frame = zone_map_frame(schema, zone_count(run), field);
  return {run.table().offset + frame.offset, frame.size};
}

size_t run_bounds_size(const KeyedSchema& schema) {
  return size_of_maps(schema, 1, 0, schema.fields().size());
}

Zone run_bound(const KeyedSchema& schema, const Run& run, size_t field) {
  const riffle_type type = schema.fields()[field].type;
  const uint8_t* first = &run.bounds[size_of_maps(schema, 1, 0, field)];
  return ZoneMap::decode({first, first + payload_size(type, 1)}, type, 1).get(0);
}

ZoneMap::ZoneMap(Buffer payload, riffle_type type, size_t zones)
    : width_(type_size(type)), nan_bits_(2 * zones * width_), payload_(std::move(payload)) {}

ZoneMap::ZoneMap(riffle_type type, size_t zones)
    : ZoneMap(Buffer(payload_size(type, zones)), type, zones) {
  for (size_t zone = 0; zone < zones; ++zone) set(zone, Zone());
}

ZoneMap ZoneMap::decode(Buffer payload, riffle_type type, size_t zones) {
  expect(payload.size() == payload_size(type, zones), "a zone map has the wrong size");
  return {std::move(payload), type, zones};
}

Zone ZoneMap::get(size_t zone) const {
  const uint8_t* at = &payload_[2 * zone * width_];
  const KeyRange keys = visit_width(width_, [at]<typename T>(T) {
    return KeyRange{load<T>(at), load<T>(at + sizeof(T))};
  });
  const bool has_nan =
      nan_bits_ < payload_.size() && (payload_[nan_bits_ + zone / 8] >> zone % 8 & 1) != 0;
  return {keys.empty() ? KeyRange::none() : keys, has_nan};
}

void ZoneMap::set(size_t zone, const Zone& value) {
  uint8_t* at = &payload_[2 * zone * width_];
  visit_width(width_, [&]<typename T>(T) {
    store(at, static_cast<T>(value.keys.low));
    store(at + sizeof(T), static_cast<T>(value.keys.high));
  });
  if (value.has_nan) payload_[nan_bits_ + zone / 8] |= static_cast<uint8_t>(1 << zone % 8);
}

Zone scan_zone(riffle_type type, StridedValues values, size_t count) {
  const KeyRange comparable = comparable_keys(type);
  return visit_numeric(type, [&]<typename T>(T) {
    Zone zone;
    for (size_t row = 0; row < count; ++row) {
      const Key key = key_at<T>(values[row]);
      zone.include(key > comparable.high ? Zone{KeyRange::none(), true} : Zone{{key, key}, false});
    }
    return zone;
  });
}

}  // namespace riffle
