// What is done to each record: sort, gather, zone maps, checksum and the block codecs.
#include "bench/kernels/particles.h"
#include "formats/base/checksum.h"
#include "formats/block/record_block.h"
#include "libindex/zone_scanner.h"

namespace riffle::bench {
namespace {

constexpr size_t kRowSize = sizeof(synthetic::Particle);
constexpr size_t kBlockRows = rows_in_block(kRowSize);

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
  Buffer block(kRecordBlockSize);
  time_items(state, count, [&] {
    for (size_t first = 0; first < count; first += kBlockRows) {
      vector_kernels().gather(particles.trace.record(0), kRowSize, &particles.order[first],
                              kBlockRows, count - first, block.data());
    }
  });
}
BENCHMARK(gather_records)->Apply(buffer_sizes);

// A block of particles with slack after it. Fields that are zeroed make it compress.
Buffer block_of_particles(size_t zeroed_bytes = 0) {
  const Particles particles(kBlockRows);
  Buffer block(kRecordBlockSize + kGroupBytes);
  for (size_t row = 0; row < kBlockRows; ++row) {
    std::memcpy(&block[row * kRowSize], particles.trace.record(row), kRowSize - zeroed_bytes);
  }
  return block;
}

void checksum_block(benchmark::State& state) {
  const Buffer block = block_of_particles();
  time_items(state, kBlockRows, [&] {
    benchmark::DoNotOptimize(hash_bytes({block.data(), kRecordBlockSize}));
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

// Encoding works in place, so the time includes a copy of the block.
void compress_block(benchmark::State& state) {
  const Buffer rows = block_of_particles(state.range(0));
  Buffer block;
  size_t size = 0;
  time_items(state, kBlockRows, [&] {
    block = rows;
    size = encode_record_block(block.data(), kRecordBlockSize, kRecordBlockSize);
  });
  state.counters["bytes_per_record"] = static_cast<double>(size) / kBlockRows;
}
BENCHMARK(compress_block)->ArgName("zeroed_bytes")->Arg(0)->Arg(32);

void decompress_block(benchmark::State& state) {
  Buffer block = block_of_particles(state.range(0)), scratch;
  block.resize(encode_record_block(block.data(), kRecordBlockSize, kRecordBlockSize));
  time_items(state, kBlockRows, [&] {
    benchmark::DoNotOptimize(decode_record_block(block, kRecordBlockSize, scratch));
  });
}
BENCHMARK(decompress_block)->ArgName("zeroed_bytes")->Arg(32);

}  // namespace
}  // namespace riffle::bench
