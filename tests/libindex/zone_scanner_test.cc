// The vector scan of all fields against comparing the values one by one, on random schemas.
#include "libindex/zone_scanner.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "tests/formats/runnable_kernels.h"

namespace riffle {
namespace {

Zone model_zone(const Field& field, const Buffer& rows, size_t row_size, size_t count) {
  return visit_numeric(field.type, [&]<typename T>(T) {
    std::vector<T> values;
    for (size_t row = 0; row < count; ++row)
      values.push_back(load<T>(&rows[row * row_size + field.offset]));
    Zone zone;
    zone.has_nan =
        std::erase_if(values, [](T v) { return std::isnan(static_cast<double>(v)); }) > 0;
    if (!values.empty())
      zone.keys = {key_of(std::ranges::min(values)), key_of(std::ranges::max(values))};
    return zone;
  });
}

KeyedSchema random_schema(std::mt19937& random, bool whole_lines) {
  Schema schema;
  const size_t fields = 1 + random() % 40;
  const size_t key = random() % fields;
  for (size_t i = 0; i < fields; ++i) {
    const auto type = static_cast<riffle_type>(1 + random() % 11);
    schema.add(concat("f", i),
               i == key           ? RIFFLE_F32
               : is_numeric(type) ? type
                                  : RIFFLE_BYTES(3),
               "");
  }
  if (whole_lines)
    schema.add("rest", RIFFLE_BYTES(kGroupBytes - schema.record_size() % kGroupBytes), "");
  return KeyedSchema::choose(schema, concat("f", key), "");
}

TEST(ZoneScanner, AgreesWithComparingEveryValue) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 300; ++trial) {
    const KeyedSchema schema = random_schema(random, trial % 5 == 0);
    const size_t count = 1 + random() % (trial % 2 == 0 ? 4 : 130);
    // These few bytes spell zeros of both signs, infinities and NaNs far more often than chance.
    constexpr std::array<uint8_t, 8> kSpecial = {0, 0, 0, 0, 0x80, 0x7f, 0xff, 0xf0};
    Buffer rows(count * schema.record_size() + kGroupBytes);
    for (uint8_t& byte : rows)
      byte = trial % 3 == 0 ? static_cast<uint8_t>(random()) : kSpecial[random() % 8];

    for (const VectorKernels* kernels : runnable_kernels()) {
      const ZoneScanner scanner(schema, *kernels);
      std::vector<Zone> zones(scanner.fields().size());
      scanner.scan(rows.data(), count, zones.data());
      for (size_t i = 0; i < zones.size(); ++i) {
        const Field& field = *scanner.fields()[i];
        const Zone expected = model_zone(field, rows, schema.record_size(), count);
        ASSERT_EQ(zones[i], expected) << "trial " << trial << ", " << type_name(field.type);
        ZoneMap map(field.type, 11);
        map.set(9, zones[i]);
        ASSERT_EQ(map.get(9), expected);
        ASSERT_EQ(map.get(10), Zone());
      }
    }
  }
}

}  // namespace
}  // namespace riffle
