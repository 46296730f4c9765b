// Packs the weights that go with some pointers, as a block of records that have only that field.
#pragma once

#include "formats/block/record_encoder.h"

namespace riffle {

class WeightEncoder {
 public:
  WeightEncoder(const Field& weight, size_t most_rows)
      : schema_(schema_of(weight)), encoder_(schema_, {}, Compression::packed, most_rows) {}
  WeightEncoder(const WeightEncoder&) = delete;
  WeightEncoder& operator=(const WeightEncoder&) = delete;

  const Field& field() const { return schema_.fields().front(); }
  // Where to put the weights, as an array.
  uint8_t* weights() { return encoder_.records(); }
  // The payload is at most a byte larger than they are.
  Bytes encode(size_t count) {
    encoder_.encode(count, 1, false);
    return encoder_.payload(0);
  }

 private:
  static Schema schema_of(const Field& weight) {
    Schema schema;
    schema.add_column(weight.name, weight.type, "");
    return schema;
  }

  Schema schema_;
  RecordEncoder encoder_;
};

}  // namespace riffle
