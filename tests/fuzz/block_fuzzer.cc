// A block of records or of pointers. The input is
//
//   rows (varint) | the fields' types (blob) | payload
#include <algorithm>

#include "formats/block/pointer_block.h"
#include "formats/block/record_block.h"
#include "formats/block/record_encoder.h"
#include "formats/log/run.h"
#include "tests/fuzz/decoder_harness.h"

namespace riffle {
namespace {

// A byte that is no numeric type stands for so many bytes.
Schema schema_of(Bytes types) {
  Schema schema;
  for (const uint8_t type : types.first(std::min<size_t>(types.size(), 32))) {
    schema.add(concat("f", schema.fields().size()),
               is_numeric(type) ? type : RIFFLE_BYTES(std::max<int>(type, 1)), "");
  }
  return schema;
}

// Any rows agree with the whole block, and what is decoded packs to the same again.
void check_records(Bytes payload, const Schema& schema, size_t rows) {
  RecordBlock block;
  block.open(payload, schema.fields(), rows);
  RecordBlock portable(kBaselineWordKernels);
  portable.open(payload, schema.fields(), rows);
  const size_t kept = std::min(rows, kMostPackedRows);
  const std::vector hints(schema.fields().size(), FieldHint{rows % 2 == 0, false});
  RecordEncoder encoder(schema, hints, Compression::automatic, kept);
  std::vector<Buffer> columns;
  for (const Field& field : schema.fields()) {
    Buffer& all = columns.emplace_back(rows * field.size());
    block.decode(columns.size() - 1, 0, rows, all.data());
    Buffer some((rows - rows / 3) * field.size());
    portable.decode(columns.size() - 1, rows / 3, rows - rows / 3, some.data());
    insist(std::ranges::equal(some, Bytes(all).last(some.size())));
    StridedValues::column(all.data(), field.size())
        .copy(kept, encoder.records() + field.offset, schema.record_size());
  }
  encoder.encode(kept, 1, true);
  insist(accepted([&] {
    block.open(encoder.payload(0), schema.fields(), kept);
    for (size_t field = 0; field < columns.size(); ++field) {
      Buffer again(kept * schema.fields()[field].size());
      block.decode(field, 0, kept, again.data());
      insist(std::ranges::equal(again, Bytes(columns[field]).first(again.size())));
    }
  }));
}

void check_pointers(Bytes payload, size_t rows) {
  const PointerBlock block(payload, rows);
  std::vector<uint64_t> tags(rows);
  block.tags(tags.data());
  for (size_t row = 0; row < rows; ++row) insist(block.tag(row) == tags[row]);
  std::vector<Key> keys(rows);
  block.keys(keys.data());
  insist(std::is_sorted(keys.begin(), keys.end()));

  Buffer encoded(most_pointer_block_size(rows));
  encoded.resize(encode_pointer_block(keys, tags, 32, encoded.data()));
  std::vector<Key> again(rows);
  insist(accepted([&] { PointerBlock(encoded, rows).keys(again.data()); }) && again == keys);
}

}  // namespace
}  // namespace riffle

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace riffle;
  accepted([&] {
    ByteReader in({data, size});
    const size_t rows = std::max<size_t>(1, in.varint_up_to(kMostBlockRows));
    const Schema schema = schema_of(in.blob());
    if (!schema.fields().empty() && rows * schema.record_size() <= kMiB)
      accepted([&] { check_records(in.rest(), schema, rows); });
    check_pointers(in.rest(), rows);
  });
  return 0;
}
