#include "formats/log/run.h"

#include "formats/base/checksum.h"
#include "formats/base/named_parts.h"

namespace riffle {
namespace {

std::string_view table_name(const Run& run) {
  return holds_records(run.kind) ? "zones" : "targets";
}

void encode_parts(const Run& run, ByteWriter& out) {
  NamedParts parts;
  const auto add_frames = [&](std::string_view name, Extent frames) {
    parts.add_numbers(name, Need::optional, {frames.offset, frames.size});
  };
  if (run.groups > 1) parts.add_numbers("groups", Need::required, {run.groups});
  add_frames(table_name(run), run.table_in_side);
  if (run.sums_in_side.size > 0) add_frames("sums", run.sums_in_side);
  if (!run.bounds.empty()) parts.add("bounds", Need::optional, run.bounds);
  parts.encode(out);
}

void decode_parts(NamedParts parts, Run& run) {
  const auto take_frames = [&](std::string_view name, Extent otherwise) {
    const auto part = parts.take(name);
    if (!part) return otherwise;
    ByteReader in(*part);
    const uint64_t offset = in.varint_up_to(run.side_size);
    return Extent{offset, in.varint_up_to(run.side_size - offset)};
  };
  if (const auto groups = parts.take("groups")) {
    run.groups = static_cast<uint32_t>(ByteReader(*groups).varint_up_to(RIFFLE_MAX_FIELDS));
  }
  run.table_in_side = take_frames(table_name(run), {0, run.side_size});
  run.sums_in_side = take_frames("sums", {});
  run.bounds = parts.take("bounds").value_or(Buffer());
  parts.expect_none_required();
}

void encode_run(const Run& run, ByteWriter& out) {
  out.fixed(run.kind);
  out.fixed<uint8_t>(0);  // flags
  for (const uint64_t number : std::initializer_list<uint64_t>{
           run.field, run.key_shift, run.block_rows, run.first_block, run.count, run.keys.low,
           run.keys.high, run.blocks_size, run.side_size, run.index_size}) {
    out.varint(number);
  }
  encode_parts(run, out);
}

// The run starts at `offset` and has at most `room` bytes.
Run decode_run(ByteReader in, uint64_t offset, uint64_t room) {
  Run run;
  run.kind = in.fixed<RunKind>();
  in.fixed<uint8_t>();  // flags
  run.field = static_cast<uint32_t>(in.varint_up_to(RIFFLE_MAX_FIELDS - 1));
  run.key_shift = static_cast<uint32_t>(in.varint_up_to(31));
  run.block_rows = static_cast<uint32_t>(in.varint_up_to(kMostBlockRows));
  run.first_block = in.varint32();
  run.count = in.varint32();
  run.keys.low = in.varint();
  run.keys.high = in.varint();
  run.offset = offset;
  run.blocks_size = in.varint_up_to(room);
  run.side_size = in.varint_up_to(room - run.blocks_size);
  run.index_size = in.varint_up_to(room - run.blocks_size - run.side_size);
  if (is_known(run.kind)) decode_parts(NamedParts::decode(in), run);
  expect(run.count > 0 && run.block_rows > 0 && run.groups > 0 && !run.keys.empty(),
         "a run is empty");
  expect(run.block_count() * run.groups <= run.blocks_size / kChecksumSize,
         "a run is too small for its blocks");
  return run;
}

}  // namespace

Buffer FooterPage::encode() const {
  ByteWriter out;
  out.varint(previous.offset);
  out.varint(previous.size);
  out.varint(runs.size());
  ByteWriter item;
  for (const Run& run : runs) {
    item.clear();
    encode_run(run, item);
    out.blob(item.bytes());
  }
  return out.take();
}

FooterPage FooterPage::decode(Bytes payload, uint64_t offset) {
  ByteReader in(payload);
  FooterPage page;
  page.previous.offset = in.varint_up_to(offset);
  page.previous.size = in.varint_up_to(offset - page.previous.offset);
  expect(page.previous.size > 0 || page.previous.offset == 0, "the footer's chain is broken");
  uint64_t next = page.previous.end();
  page.runs.resize(in.count(13));
  for (Run& run : page.runs) {
    run = decode_run(ByteReader(in.blob()), next, offset - next);
    next += run.size();
  }
  expect(next == offset, "the runs do not fill the log");
  return page;
}

}  // namespace riffle
