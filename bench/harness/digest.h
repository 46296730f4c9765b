// What contenders must agree on: how many records, and a checksum of every byte of each. It does
// not depend on their order.
#pragma once

#include "formats/base/checksum.h"
#include "formats/schema/schema.h"

namespace riffle::bench {

// A checksum costs more than a fast query, so timed runs take the records and only count them.
enum class Delivery { counted, checksummed };

struct Digest {
  uint64_t rows = 0;
  uint64_t checksum = 0;

  void add_records(const KeyedSchema& schema, Bytes records,
                   Delivery delivery = Delivery::checksummed) {
    if (delivery == Delivery::counted) {
      rows += records.size() / schema.record_size();
      return;
    }
    for (size_t at = 0; at < records.size(); at += schema.record_size()) {
      checksum += hash_bytes(records.subspan(at, schema.record_size()));
      ++rows;
    }
  }

  // One array of `count` values for each field.
  void add_columns(const KeyedSchema& schema, std::span<const uint8_t* const> columns, size_t count,
                   Delivery delivery) {
    if (delivery == Delivery::counted) {
      rows += count;
      return;
    }
    const std::vector<Field>& fields = schema.fields();
    Buffer record(schema.record_size());
    for (size_t row = 0; row < count; ++row) {
      for (size_t i = 0; i < fields.size(); ++i) {
        const size_t size = fields[i].size();
        std::memcpy(&record[fields[i].offset], columns[i] + row * size, size);
      }
      add_records(schema, record);
    }
  }

  bool operator==(const Digest&) const = default;

  void expect(const Digest& expected, std::string_view who) const {
    if (*this == expected) return;
    fail(RIFFLE_MISMATCH, who, " gave ", rows, " records with checksum ", checksum,
         ", but the trace has ", expected.rows, " with checksum ", expected.checksum);
  }
};

inline Digest sum_of(std::span<const Digest> parts) {
  Digest sum;
  for (const Digest& part : parts) sum = {sum.rows + part.rows, sum.checksum + part.checksum};
  return sum;
}

}  // namespace riffle::bench
