#include "libindex/zone_scanner.h"

#include <algorithm>

namespace riffle {
namespace {

// The key of an element as it was compared; for a NaN, one outside comparable_keys.
template <typename T>
Key key_of_element(const uint8_t* element) {
  const auto bits = static_cast<BitsOf<T>>(load<BitsOf<T>>(element) ^ kSignBit<T>);
  // Elements tell -0 from +0, and so put every negative float one below its key.
  return std::is_floating_point_v<T> && bits < kSignBit<T> ? bits + 1 : bits;
}

}  // namespace

ZoneScanner::ZoneScanner(const KeyedSchema& schema, const VectorKernels& kernels)
    : kernels_(kernels), row_size_(schema.record_size()) {
  for (size_t i = 0; i < schema.fields().size(); ++i) {
    if (!has_zone_map(schema, i)) continue;
    const Field& field = schema.fields()[i];
    const size_t size = field.size();
    auto group = std::find_if(groups_.begin(), groups_.end(), [&](const Group& candidate) {
      const size_t at = field.offset - candidate.elements.offset;
      return candidate.elements.element_size == size && at % size == 0 && at < kGroupBytes;
    });
    if (group == groups_.end()) {
      // Where rows are whole cache lines, a group need not straddle two.
      const size_t before =
          row_size_ % kGroupBytes == 0 ? field.offset % kGroupBytes / size * size : 0;
      group = groups_.insert(group, Group{{{}, {}, field.offset - before, size}, {}});
    }
    const size_t at = field.offset - group->elements.offset;
    if (is_unsigned(field.type)) group->elements.flip[at + size - 1] = 0x80;
    if (is_float(field.type)) {
      std::fill_n(group->elements.fold + at, size - 1, 0xff);
      group->elements.fold[at + size - 1] = 0x7f;
    }
    group->members.push_back(fields_.size());
    fields_.push_back(&field);
  }
}

void ZoneScanner::scan(const uint8_t* rows, size_t count, Zone* zones) const {
  std::array<uint8_t, kGroupBytes> least;
  std::array<uint8_t, kGroupBytes> greatest;
  for (const Group& group : groups_) {
    kernels_.group_extremes(group.elements, rows, row_size_, count, least.data(), greatest.data());
    for (const size_t member : group.members) {
      const Field& field = *fields_[member];
      const size_t at = field.offset - group.elements.offset;
      zones[member] = visit_numeric(field.type, [&]<typename T>(T) {
        const KeyRange keys{key_of_element<T>(&least[at]), key_of_element<T>(&greatest[at])};
        const bool has_nan = !comparable_keys(type_of<T>()).covers(keys);
        return has_nan ? scan_zone(field.type, field.in(rows, row_size_), count)
                       : Zone{keys, false};
      });
    }
  }
}

}  // namespace riffle
