#include "formats/log/log_reader.h"

#include <algorithm>

#include "formats/base/checksum.h"
#include "formats/log/zone_map.h"

namespace riffle {

LogReader::LogReader(const LogAddress& address, const LogEntry& entry, const ReadableFile& file)
    : file_(&file),
      name_(concat("step ", address.step.step, ": ", address.path)),
      salt_(address.salt()),
      entry_(entry) {}

void LogReader::damaged(uint64_t offset, std::string_view why) const {
  fail(RIFFLE_DAMAGED, name_, " is damaged at offset ",
       entry_.place.first_piece({offset, 1}).offset, ": ", why);
}

void LogReader::rethrow_at(uint64_t offset, const Error& error) const {
  if (error.status() == RIFFLE_DAMAGED) damaged(offset, error.what());
  fail(error.status(), name_, ": ", error.what());
}

void LogReader::read(uint64_t offset, MutableBytes into) const {
  size_t done = 0;
  try {
    entry_.place.for_each_piece(
        offset, into, [&](uint64_t at, MutableBytes piece) { done += file_->read(at, piece); });
  } catch (const Error& error) {
    if (error.status() == RIFFLE_NOT_FOUND) fail(RIFFLE_DAMAGED, name_, " is missing");
    throw;
  }
  if (done < into.size()) damaged(offset + done, "the file is cut off");
}

Bytes LogReader::check_frame(uint64_t offset, Bytes frame) const {
  if (frame.size() < kChecksumSize) damaged(offset, "a frame is too short");
  const Bytes payload = frame.first(frame.size() - kChecksumSize);
  if (load<uint64_t>(&frame[payload.size()]) !=
      frame_checksum(hash_bytes(payload), salt_, offset)) {
    damaged(offset, "a checksum is wrong");
  }
  return payload;
}

Buffer LogReader::read_frame(Extent frame) const {
  if (frame.size > kMiB) {
    // Before a large allocation, see that the file really is that long.
    std::array<uint8_t, 1> last;
    read(frame.end() - 1, last);
  }
  Buffer bytes(frame.size);
  read(frame.offset, bytes);
  bytes.resize(check_frame(frame.offset, bytes).size());
  return bytes;
}

FooterPage LogReader::read_footer_page(Extent frame) const {
  const Buffer payload = read_frame(frame);
  return decoding(frame.offset, [&] { return FooterPage::decode(payload, frame.offset); });
}

std::vector<Run> LogReader::read_runs(const KeyedSchema& schema) const {
  std::vector<Run> runs;
  for (Extent frame = entry_.footer(); frame.size > 0;) {
    FooterPage page = read_footer_page(frame);
    std::move(page.runs.rbegin(), page.runs.rend(), std::back_inserter(runs));
    frame = page.previous;
  }
  std::reverse(runs.begin(), runs.end());

  decoding(entry_.footer().offset, [&] {
    LogEntry found;
    uint64_t blocks = 0;
    for (const Run& run : runs) {
      found.count_in(run);
      expect(run.first_block == blocks, "the footer misnumbers the blocks");
      if (holds_records(run.kind)) blocks += run.block_count();
      if (!is_known(run.kind)) continue;
      expect(
          run.kind == RunKind::index || run.field == (holds_ids(run.kind) ? schema.id : schema.key),
          "a run is sorted by the wrong field");
      const size_t most_groups = holds_records(run.kind) ? schema.fields().size()
                                 : holds_ids(run.kind)   ? 1
                                                         : 2;
      expect(run.groups == 1 || run.groups == most_groups, "a run has impossible column groups");
      expect(run.bounds.empty() || run.bounds.size() == run_bounds_size(schema),
             "a run's bounds have the wrong size");
    }
    expect(found.totals == entry_.totals, "the footer disagrees with the manifest");
  });
  return runs;
}

}  // namespace riffle
