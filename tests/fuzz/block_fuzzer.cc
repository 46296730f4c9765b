// A block of records or of pointers. The input is
//
//   rows (varint) | record size (varint) | payload
#include <algorithm>

#include "formats/block/pointer_block.h"
#include "formats/block/record_block.h"
#include "formats/log/run.h"
#include "tests/fuzz/decoder_harness.h"

namespace riffle {
namespace {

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
    const size_t bytes = rows * std::max<size_t>(1, in.varint_up_to(RIFFLE_MAX_RECORD_SIZE));
    Buffer scratch;
    accepted([&] { insist(decode_record_block(in.rest(), bytes, scratch).size() == bytes); });
    check_pointers(in.rest(), rows);
  });
  return 0;
}
