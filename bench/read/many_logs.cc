// riffle-bench-logs: one process writes the step that a very large job would leave with pointer
// placement. It first works out what each owner would receive, and then writes one log at a time.
#include <numeric>

#include "bench/harness/machine.h"
#include "bench/harness/plain_program.h"
#include "bench/harness/sample.h"
#include "bench/harness/trace.h"
#include "formats/dataset/bounds_file.h"
#include "formats/dataset/dataset_writer.h"
#include "libindex/id_hash.h"
#include "libindex/pointer_run_builder.h"
#include "libindex/record_run_builder.h"

namespace riffle::bench {
namespace {

constexpr const char* kHelp = R"(Usage: riffle-bench-logs dataset=PATH [NAME=VALUE...]

Write a step of synthetic particles in very many logs, with the ID index and an index of ux.

  logs=N           as many as the job has ranks (default: 131072)
  runs=N           source runs in a log (default: 32)
  rows=N           records in a run, up to one block (default: 4)
  logs_per_file=N  (default: 64)
)";

using synthetic::Particle;

class UnsyncedFileSystem : public ForwardingFileSystem {
 public:
  using ForwardingFileSystem::ForwardingFileSystem;

  std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) override {
    return std::make_unique<File>(ForwardingFileSystem::create(path, mode));
  }
  void sync_directory(const std::string& /*path*/) override {}

 private:
  struct File : WritableFile {
    explicit File(std::unique_ptr<WritableFile> real) : file(std::move(real)) {}
    size_t write(uint64_t offset, Bytes bytes) override { return file->write(offset, bytes); }
    void sync() override {}

    std::unique_ptr<WritableFile> file;
  };
};

// What an owner learns of one record. A run is one block, so `run` also numbers the blocks.
struct Entry {
  uint32_t owner;
  uint32_t run;  // counted over all logs
  uint32_t key;  // or an ID's fingerprint
};

// The entries of one index, by owner and then in the order of their sources.
class Entries {
 public:
  void add(Entry entry) { entries_.push_back(entry); }

  // Gives each owner an equal part of the keys, as a perfect table would.
  void divide_by_range(uint32_t owners) {
    std::ranges::sort(entries_, {}, &Entry::key);
    for (size_t i = 0; i < entries_.size(); ++i) entries_[i].owner = i * owners / entries_.size();
  }
  void sort() { std::ranges::sort(entries_, {}, order); }

  std::span<const Entry> of(uint32_t owner) const {
    return {std::ranges::lower_bound(entries_, owner, {}, &Entry::owner),
            std::ranges::upper_bound(entries_, owner, {}, &Entry::owner)};
  }

 private:
  static uint64_t order(const Entry& entry) { return uint64_t{entry.owner} << 32 | entry.run; }

  std::vector<Entry> entries_;
};

class Job {
 public:
  Job(const Options& options, const DatasetDirectory& directory)
      : logs_(options.integer("logs", 131072, 1, kMostRanks)),
        runs_(options.integer("runs", 32, 1, 1024)),
        rows_(options.integer("rows", 4, 1, rows_in_block(sizeof(Particle), Layout::rows))),
        logs_per_file_(options.integer("logs_per_file", 64, 1, kMostRanks)),
        directory_(directory) {}

  uint64_t records() const { return uint64_t{logs_} * runs_ * rows_; }

  void write() {
    DatasetWriter writer(directory_, schema_, IfExists::error, std::nullopt);
    manifest_.id = writer.begin_step(0);
    manifest_.records = records();
    manifest_.indexes.push_back({ux_, {}});
    manifest_.facts.set_text("placement", "pointer");
    for (const Field& field : schema_.fields()) bounds_.emplace_back(field.type, logs_);

    find_entries();
    for (uint32_t log = 0; log < logs_; ++log) write_log(log);
    BoundsWriter bounds(directory_, manifest_.id);
    for (size_t field = 0; field < bounds_.size(); ++field) {
      if (has_zone_map(schema_, field)) bounds.add(bounds_[field]);
    }
    bounds.finish();
    manifest_.has_bounds = true;
    const KeyRange keys = manifest_.keys();
    manifest_.facts.set_keys("key_min", RIFFLE_F32, {&keys.low, 1});
    manifest_.facts.set_keys("key_max", RIFFLE_F32, {&keys.high, 1});
    storage_.describe(field_bytes_, manifest_);
    writer.commit(manifest_);
    writer.close();
  }

 private:
  static uint32_t key_of(float value) {
    return key_at(RIFFLE_F32, bytes_of(std::span(&value, 1)).data());
  }

  std::vector<Particle> particles_of(uint32_t run) const {
    std::vector<Particle> particles(rows_);
    synthetic::generate({.records = records()}, TraceOptions().step, {0, records()},
                        uint64_t{run} * rows_, particles);
    return particles;
  }

  void find_entries() {
    for (uint32_t run = 0; run < logs_ * runs_; ++run) {
      for (const Particle& particle : particles_of(run)) {
        const IdHash hash(particle.id);
        pointers_.add({0, run, key_of(particle.energy)});
        values_.add({0, run, key_of(particle.ux)});
        ids_.add({hash.owner(logs_), run, hash.fingerprint()});
      }
    }
    for (Entries* entries : {&pointers_, &values_}) entries->divide_by_range(logs_);
    for (Entries* entries : {&pointers_, &values_, &ids_}) entries->sort();
  }

  void write_log(uint32_t number) {
    const uint32_t file = number / logs_per_file_;
    const LogPlace place{file, number % logs_per_file_,
                         std::min(logs_per_file_, logs_ - file * logs_per_file_)};
    LogWriter log(directory_.files(), directory_.log_address(manifest_.id, number, place),
                  WriteMode::buffered, log_memory_);
    write_records(number, log);
    write_entries(RunKind::pointer, pointers_.of(number), log);
    manifest_.indexes[0].logs.push_back(write_entries(RunKind::index, values_.of(number), log));
    write_entries(RunKind::id, ids_.of(number), log);
    manifest_.logs.push_back(log.finish());
  }

  void write_records(uint32_t number, LogWriter& log) {
    RecordRunBuilder builder(schema_, storage_, held_, log, workers_);
    std::vector<uint32_t> order(rows_);
    std::iota(order.begin(), order.end(), 0);
    for (uint32_t run = 0; run < runs_; ++run) {
      std::vector<Particle> particles = particles_of(number * runs_ + run);
      std::ranges::sort(particles, {}, &Particle::energy);
      builder.write(RunKind::source, Layout::rows, bytes_of(std::span(particles)).data(), order,
                    {});
    }
    const std::vector<uint64_t> bytes = builder.field_bytes();
    for (size_t field = 0; field < bytes.size(); ++field) {
      field_bytes_[field] += bytes[field];
      if (has_zone_map(schema_, field)) bounds_[field].set(number, builder.bounds()[field]);
    }
  }

  RunTotals write_entries(RunKind kind, std::span<const Entry> entries, LogWriter& log) {
    // With less, the builder's table of targets would fill and it would write several runs.
    const size_t size = (entries.size() + 1) * TargetTable::kStretchMemory * sizeof(NarrowPair);
    Arena memory(2 * (size + 2 * Arena::kAlignment));
    PointerRunBuilder builder(schema_, kind, memory.take(size), memory.take(size), log, workers_,
                              ux_);
    for (const Entry& entry : entries) {
      const Target target{entry.run / runs_, entry.run % runs_};
      if (kind == RunKind::id) {
        builder.add_ids(target.log, std::array{NarrowPair{entry.key, target.number}});
      } else {
        builder.add_keys(target, std::array{Key{entry.key}});
      }
    }
    builder.flush();
    return builder.totals();
  }

  uint32_t logs_, runs_, rows_, logs_per_file_;
  const DatasetDirectory& directory_;
  KeyedSchema schema_ = particle_schema();
  uint32_t ux_ = schema_.index_of("ux");
  RecordStorage storage_;
  Workers workers_{1};
  Arena arena_{LogWriter::kLeastMemory + 2 * Arena::kAlignment};
  MutableBytes log_memory_ = arena_.take(LogWriter::kLeastMemory);
  Buffer held_ = Buffer(rows_ * RecordRunBuilder::held_per_record(schema_, Layout::rows) +
                        RecordRunBuilder::headers_size(schema_));
  Entries pointers_, values_, ids_;
  std::vector<ZoneMap> bounds_;  // for each field
  std::vector<uint64_t> field_bytes_ = std::vector<uint64_t>(schema_.fields().size());
  Manifest manifest_;
};

void run(const Options& options) {
  options.allow_only({"dataset", "logs", "runs", "rows", "logs_per_file"});
  const std::string path = required(options, "dataset");
  const std::unique_ptr<FileSystem> real = posix_file_system();
  UnsyncedFileSystem files(*real);
  const DatasetDirectory directory(files, path);
  Job job(options, directory);
  const double seconds = seconds_of([&] { job.write(); });
  // One sync for all, so that no reader is timed while the pages are written back.
  sync_file_system(path);
  Sample().number("records", job.records()).number("seconds", seconds).print();
}

}  // namespace
}  // namespace riffle::bench

int main(int argc, char** argv) {
  return riffle::bench::run_plain_program(argc, argv, riffle::bench::kHelp, riffle::bench::run);
}
