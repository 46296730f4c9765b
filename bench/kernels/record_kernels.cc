// What is done to each record: sort, gather, zone maps, checksum and the block codecs.
#include "bench/kernels/particles.h"
#include "formats/base/checksum.h"
#include "formats/block/record_block.h"
#include "formats/block/record_encoder.h"
#include "libindex/record_storage.h"
#include "libindex/zone_scanner.h"

namespace riffle::bench {
namespace {

constexpr size_t kRowSize = sizeof(synthetic::Particle);
constexpr size_t kBlockRows = rows_in_block(kRowSize, Layout::rows);
constexpr size_t kBlockSize = kBlockRows * kRowSize;

void buffer_sizes(benchmark::internal::Benchmark* kernel) {
  kernel->ArgName("records")->RangeMultiplier(4)->Range(1 << 14, 1 << 20);
}

void sort_records(benchmark::State& state, synthetic::Shape shape) {
  Particles particles(state.range(0), shape);
  time_items(state, particles.order.size(), [&] { particles.sort(); });
}
BENCHMARK_CAPTURE(sort_records, vpic, synthetic::Shape::kVpic)->Apply(buffer_sizes);
BENCHMARK_CAPTURE(sort_records, ties, synthetic::Shape::kTies)->Arg(1 << 18);
BENCHMARK_CAPTURE(sort_records, sorted, synthetic::Shape::kSorted)->Arg(1 << 18);

void gather_records(benchmark::State& state) {
  const Particles particles(state.range(0));
  const size_t count = particles.order.size();
  Buffer block(kBlockSize);
  time_items(state, count, [&] {
    for (size_t first = 0; first < count; first += kBlockRows) {
      vector_kernels().gather(particles.trace.record(0), kRowSize, &particles.order[first],
                              kBlockRows, count - first, block.data());
    }
  });
}
BENCHMARK(gather_records)->Apply(buffer_sizes);

// A block from the middle of a run, with slack after it.
Buffer block_of_particles() {
  const Particles particles(1 << 18);
  const size_t first = particles.order.size() / 2;
  Buffer block(kBlockSize + kGroupBytes);
  vector_kernels().gather(particles.trace.record(0), kRowSize, &particles.order[first], kBlockRows,
                          kBlockRows, block.data());
  return block;
}

void checksum_block(benchmark::State& state) {
  const Buffer block = block_of_particles();
  time_items(state, kBlockRows, [&] {
    benchmark::DoNotOptimize(hash_bytes({block.data(), kBlockSize}));
  });
}
BENCHMARK(checksum_block);

void scan_zones(benchmark::State& state) {
  const Buffer block = block_of_particles();
  const KeyedSchema schema = particle_schema();
  const ZoneScanner scanner(schema);
  std::vector<Zone> zones(scanner.fields().size());
  time_items(state, kBlockRows, [&] { scanner.scan(block.data(), kBlockRows, zones.data()); });
}
BENCHMARK(scan_zones);

struct EncodedBlock {
  explicit EncodedBlock(Compression compression) : encoder(schema, hints, compression, kBlockRows) {
    hints[schema.key].is_sorted = true;
    encode();
  }

  // Some encodings work in place, so this copies the records first.
  void encode() {
    std::memcpy(encoder.records(), records.data(), kBlockSize);
    encoder.encode(kBlockRows, 1, true);
  }

  const KeyedSchema schema = particle_schema();
  const Buffer records = block_of_particles();
  std::vector<FieldHint> hints = std::vector<FieldHint>(schema.fields().size());
  RecordEncoder encoder;
};

void encode_block(benchmark::State& state, Compression compression) {
  EncodedBlock block(compression);
  time_items(state, kBlockRows, [&] { block.encode(); });
  state.counters["bytes_per_record"] =
      static_cast<double>(block.encoder.payload(0).size()) / kBlockRows;
}
BENCHMARK_CAPTURE(encode_block, packed, Compression::packed);
BENCHMARK_CAPTURE(encode_block, snappy, Compression::snappy);

void decode_block(benchmark::State& state, Compression compression) {
  const EncodedBlock encoded(compression);
  const auto& fields = encoded.schema.fields();
  RecordBlock block;
  Buffer columns(kBlockSize);
  time_items(state, kBlockRows, [&] {
    block.open(encoded.encoder.payload(0), fields, kBlockRows);
    for (size_t field = 0; field < fields.size(); ++field) {
      block.decode(field, 0, kBlockRows, &columns[fields[field].offset * kBlockRows]);
    }
  });
}
BENCHMARK_CAPTURE(decode_block, none, Compression::none);
BENCHMARK_CAPTURE(decode_block, packed, Compression::packed);
BENCHMARK_CAPTURE(decode_block, snappy, Compression::snappy);

}  // namespace
}  // namespace riffle::bench
