// How a step's records are stored: the options compression, layout, precision, weight and index.
#pragma once

#include "formats/block/record_encoder.h"
#include "formats/dataset/manifest.h"
#include "formats/schema/precision.h"

namespace riffle {

// In the order of the option's values.
enum class Layout { rows, columns };

// Of rows, few enough that a narrow query or one ID reads little else, and enough that checksum,
// index and zone maps cost under 2%. Of columns, about as many bytes of one field.
constexpr size_t rows_in_block(size_t record_size, Layout layout) {
  const size_t fitting = (layout == Layout::rows ? 8 * kKiB : 128 * kKiB) / record_size;
  return fitting < kOctet ? std::max<size_t>(fitting, 1)
                          : std::min(fitting - fitting % kOctet, kMostPackedRows);
}

Layout layout_of(const Manifest& step);
// The most that a step's blocks of records hold. Each run says for itself how it is stored.
size_t rows_in_block(const Manifest& step);
// About the bytes that are read for each record, to have these of its fields.
double stored_size(const Manifest& step, const FieldList& fields);

struct RecordStorage {
  Compression compression = Compression::automatic;
  Layout layout = Layout::rows;
  Precision precision = {};
  bool is_rounded = false;  // the records have that precision already, and are left as they are
  std::optional<size_t> weight = {};
  FieldList indexes = {};  // the fields that have a further range index

  static RecordStorage parse(const KeyedSchema& schema, const Options& options);
  // For a copy of a step. It keeps the step's layout and indexes, unless the options set those.
  static RecordStorage of_copy(const Manifest& step, const Options& options);

  // Sets the manifest's weight and facts. `field_bytes` are the step's, for each field.
  void describe(const std::vector<uint64_t>& field_bytes, Manifest& manifest) const;
};

}  // namespace riffle
