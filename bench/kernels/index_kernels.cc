// Pointers and the ID index: their coding, and the building and probing of a run.
#include <unistd.h>

#include "bench/harness/machine.h"
#include "bench/kernels/particles.h"
#include "formats/dataset/dataset_directory.h"
#include "libindex/id_entries.h"
#include "libindex/pointer_run_builder.h"
#include "libindex/record_storage.h"
#include "libindex/run_reader.h"

namespace riffle::bench {
namespace {

constexpr size_t kEntries = 1 << 18;

// A sorted run's keys, as they cross the network.
struct PackedKeys {
  void pack() { size = pack_sorted(particles.keys, bytes.data()) - bytes.data(); }

  Particles particles{kEntries};
  Buffer bytes = Buffer(most_sorted_size(kEntries));
  size_t size = 0;
};

void pack_keys(benchmark::State& state) {
  PackedKeys packed;
  time_items(state, kEntries, [&] { packed.pack(); });
  state.counters["bytes_per_key"] = static_cast<double>(packed.size) / kEntries;
}
BENCHMARK(pack_keys);

void unpack_keys(benchmark::State& state) {
  PackedKeys packed;
  packed.pack();
  time_items(state, kEntries, [&] {
    ByteReader in({packed.bytes.data(), packed.size});
    unpack_sorted(in, packed.particles.keys);
  });
}
BENCHMARK(unpack_keys);

// A block from the middle of a pointer run that draws on 64 source runs.
struct Pointers {
  static constexpr unsigned kTagWidth = 6;

  Pointers() {
    const Particles particles(kEntries);
    for (size_t i = 0; i < kPointerBlockRows; ++i) {
      keys[i] = particles.keys[kEntries / 2 + i];
      tags[i] = particles.order[kEntries / 2 + i] % (1 << kTagWidth);
    }
  }
  Bytes encode() {
    return {block.data(), encode_pointer_block(keys, tags, kTagWidth, block.data())};
  }

  std::array<Key, kPointerBlockRows> keys;
  std::array<uint64_t, kPointerBlockRows> tags;
  Buffer block = Buffer(most_pointer_block_size(kPointerBlockRows));
};

void encode_pointers(benchmark::State& state) {
  Pointers pointers;
  time_items(state, kPointerBlockRows, [&] { pointers.encode(); });
}
BENCHMARK(encode_pointers);

void decode_pointers(benchmark::State& state) {
  Pointers pointers;
  const Bytes payload = pointers.encode();
  time_items(state, kPointerBlockRows, [&] {
    const PointerBlock block(payload, kPointerBlockRows);
    block.keys(pointers.keys.data());
    block.tags(pointers.tags.data());
  });
}
BENCHMARK(decode_pointers);

// A log of one ID run, in a file system in memory.
class IdLog {
 public:
  IdLog() {
    make_directories(directory_.step_path(kStep));
    for (const uint32_t row : Particles(kEntries).order) ids_.push_back(row);
  }
  ~IdLog() { remove_tree(directory_.path()); }

  // Hashes the IDs, drops a block's repeats, sorts, packs and checksums.
  void build() {
    LogWriter log(directory_.files(), directory_.log_address(kStep, 0, {}), WriteMode::buffered,
                  ring_);
    PointerRunBuilder builder(schema_, RunKind::id, pairs_, scratch_, log, workers_);
    entries_.clear();
    const size_t block_rows = rows_in_block(schema_.record_size(), Layout::rows);
    for_each_id_entry(ids_, block_rows, [&](IdHash hash, uint32_t block) {
      entries_.push_back({hash.fingerprint(), block});
    });
    builder.add_ids(0, entries_);
    builder.flush();
    entry_ = log.finish();
  }

  // Reads, checks, decodes and searches the one block of the run that can hold each ID.
  void time_probes(benchmark::State& state) const {
    const auto file = files_->open(directory_.log_path(kStep, 0));
    const LogReader log(directory_.log_address(kStep, 0, {}), entry_, *file);
    const Run run = log.read_runs(schema_).front();
    const BlockIndex index = read_block_index(log, run);
    Buffer frame(most_pointer_block_size(kPointerBlockRows) + kChecksumSize);
    BlockReader reader(frame);
    std::array<Key, kPointerBlockRows> keys;
    size_t next = 0;
    time_items(state, 1, [&] {
      const Key wanted = IdHash(ids_[next++ % kEntries]).fingerprint() >> run.key_shift;
      const size_t number = index.overlapping({wanted, wanted}).begin;
      reader.open(log, run, index, {number, number + 1});
      const PointerBlock block = reader.pointers(number);
      block.keys(keys.data());
      const Key* found = std::lower_bound(keys.data(), keys.data() + block.size(), wanted);
      benchmark::DoNotOptimize(block.tag(found - keys.data()));
    });
  }

  uint64_t size() const { return entry_.size; }

 private:
  static constexpr StepId kStep{0, 1};
  static constexpr size_t kBufferSize = kEntries * sizeof(NarrowPair);

  std::unique_ptr<FileSystem> files_ = posix_file_system();
  DatasetDirectory directory_{*files_, concat("/dev/shm/riffle-kernels-", getpid())};
  KeyedSchema schema_ = particle_schema();
  Workers workers_{1};
  Arena arena_{4 * kBufferSize};
  MutableBytes ring_ = arena_.take(kBufferSize);
  MutableBytes pairs_ = arena_.take(kBufferSize);
  MutableBytes scratch_ = arena_.take(kBufferSize);
  std::vector<uint64_t> ids_;
  std::vector<NarrowPair> entries_;
  LogEntry entry_;
};

void build_id_index(benchmark::State& state) {
  IdLog log;
  time_items(state, kEntries, [&] { log.build(); });
  state.counters["bytes_per_id"] = static_cast<double>(log.size()) / kEntries;
}
BENCHMARK(build_id_index);

void probe_id_index(benchmark::State& state) {
  IdLog log;
  log.build();
  log.time_probes(state);
}
BENCHMARK(probe_id_index);

}  // namespace
}  // namespace riffle::bench
