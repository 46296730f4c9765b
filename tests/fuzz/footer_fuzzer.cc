// A footer page, and the indexes of its first run. The input is
//
//   the page's offset (varint) | page (blob) | block index (blob) | a side frame
#include <cmath>

#include "formats/block/pointer_block.h"
#include "formats/log/block_index.h"
#include "formats/log/block_sums.h"
#include "formats/log/zone_map.h"
#include "tests/fuzz/decoder_harness.h"

namespace riffle {
namespace {

void check_block_index(Bytes payload, const Run& run) {
  const BlockIndex index = BlockIndex::decode(payload, run);
  insist(index.size() == run.block_count());
  for (size_t block = 0; block < index.size(); ++block) {
    const Extent frame = index.extent(block, block % run.groups);
    insist(frame.offset >= run.offset && frame.end() <= run.blocks().end());
    insist(run.keys.covers(index.keys(block)) && run.rows_in(block) > 0);
    const BlockSpan found = index.overlapping(index.keys(block));
    insist(found.begin <= block && block < found.end);
  }
}

void check_side_frame(Bytes payload, const Run& run) {
  check_round_trip(payload, [](Bytes bytes) {
    TargetTable table = TargetTable::decode(bytes);
    if (table.tag_count() > 0) table.resolve(table.tag_count() - 1);
    insist(!accepted([&] { table.resolve(table.tag_count()); }));
    return table;
  });
  accepted([&] {
    const BlockSums sums = BlockSums::decode({payload.begin(), payload.end()}, run.block_count());
    for (size_t block = 0; block < run.block_count(); ++block) {
      if (const auto sum = sums.get(block)) insist(std::isfinite(sum->value()));
    }
  });
  for (riffle_type type = RIFFLE_I8; type <= RIFFLE_F64; ++type) {
    accepted([&] {
      const ZoneMap map = ZoneMap::decode({payload.begin(), payload.end()}, type, zone_count(run));
      for (size_t zone = 0; zone < zone_count(run); ++zone) map.get(zone);
    });
  }
}

}  // namespace
}  // namespace riffle

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace riffle;
  accepted([&] {
    ByteReader in({data, size});
    const uint64_t offset = in.varint();
    const auto decode = [offset](Bytes bytes) { return FooterPage::decode(bytes, offset); };
    const Bytes payload = in.blob();
    check_round_trip(payload, decode);
    const FooterPage page = decode(payload);
    for (const Run& run : page.runs) insist(run.index().end() <= offset);
    if (page.runs.empty()) return;
    const Bytes index = in.blob();
    accepted([&] { check_block_index(Buffer(index.begin(), index.end()), page.runs[0]); });
    check_side_frame(in.rest(), page.runs[0]);
  });
  return 0;
}
