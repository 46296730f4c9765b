// Times many small steps, counts what they leave, and prints a line of JSON for each contender.
#include <filesystem>
#include <fstream>
#include <numeric>

#include "bench/harness/outputs.h"
#include "bench/harness/riffle_rows.h"
#include "bench/harness/sample.h"
#include "bench/write/open_writer.h"
#include "bench/write/ranks.h"

// So that `each-step` also runs against a library from before this call.
#pragma weak riffle_end_step_async

namespace riffle::bench {
namespace {

namespace fs = std::filesystem;
using api::check;
using synthetic::Particle;

struct FrequentArguments {
  std::string directory;
  std::vector<std::string> contenders{"each-step", "bundled"};
  std::map<std::string, std::string> riffle_options;
  uint64_t steps = 10'000;
  uint64_t records = 1'000;
  uint64_t steps_per_commit = 100;
  bool check = false;
  bool keep = false;
};

void add_options(CLI::App& command, FrequentArguments& arguments) {
  add_option(command, "-d,--directory", "DIR", into(arguments.directory), "Where to write")
      ->required();
  add_contenders_option(command, arguments.contenders);
  add_option(command, "--steps", "N", into(arguments.steps), "Steps to write (default: 10000)");
  add_option(command, "--records", "N", into(arguments.records),
             "Records in a step, over all ranks (default: 1000)");
  add_option(command, "--steps-per-commit", "N", into(arguments.steps_per_commit),
             "Of bundled (default: 100)");
  add_writer_options(command, arguments.riffle_options);
  command.add_flag("--check", arguments.check, "Compare every step with the trace");
  command.add_flag("--keep", arguments.keep, "Leave the datasets in DIR/CONTENDER.bench");
  add_example(command, "Both ways", "mpirun -n 4 riffle-bench-frequent -d scratch --check");
}

// What this process has passed to write() and its kin.
uint64_t bytes_written() {
  std::ifstream counters("/proc/self/io");
  std::string name;
  for (uint64_t value = 0; counters >> name >> value;) {
    if (name == "wchar:") return value;
  }
  fail(RIFFLE_IO_ERROR, "cannot read /proc/self/io, which counts the bytes that a commit writes");
}

Bytes records_of(std::span<const Particle> particles) {
  return {reinterpret_cast<const uint8_t*>(particles.data()), particles.size_bytes()};
}

class FrequentBenchmark {
 public:
  explicit FrequentBenchmark(const FrequentArguments& arguments)
      : arguments_(arguments), mine_(share_.of(arguments.records)) {
    if (arguments.steps == 0 || arguments.records < share_.ranks) {
      fail(RIFFLE_INVALID_ARGUMENT, "there must be a step, and a record for each rank");
    }
    for (uint64_t step = 0; step < arguments.steps; ++step) steps_.push_back(generate(step, mine_));
  }

  void run(const std::string& name) const {
    const std::string path = output_of(arguments_.directory, name);
    const bool is_bundled = name == "bundled";
    on_first_rank([&] {
      remove_tree(path);
      make_directories(path);
      sync_file_system(path);
    });
    WriterHandle writer = open_writer(path, schema_, writer_options(is_bundled));
    std::vector<uint64_t> written;
    MPI_Barrier(MPI_COMM_WORLD);
    const double seconds = longest_of_ranks(seconds_of([&] {
      written = write_steps(writer.get(), is_bundled);
      check(riffle_writer_close(writer.release()));
    }));
    MPI_Allreduce(MPI_IN_PLACE, written.data(), written.size(), MPI_UINT64_T, MPI_SUM,
                  MPI_COMM_WORLD);

    Sample sample;
    sample.label("contender", name).number("seconds", seconds).number("steps", arguments_.steps);
    if (arguments_.check) sample.number("checksum", over_ranks(check_steps(path), MPI_SUM));
    on_first_rank([&] {
      sample.number("entries", std::distance(fs::recursive_directory_iterator(path), {}))
          .number("stored_bytes", tree_size(path))
          .number("track_reads", reads_to_track(path));
      if (!is_bundled) describe_commits(path, written, sample);
      sample.print();
      if (!arguments_.keep) remove_tree(path);
    });
  }

 private:
  std::vector<Particle> generate(uint64_t step, synthetic::Interval part) const {
    std::vector<Particle> particles(part.size());
    synthetic::generate({.records = arguments_.records}, step, part, part.begin, particles);
    return particles;
  }

  api::Options writer_options(bool is_bundled) const {
    api::Options options;
    options.set("key", schema_.key_field().name).set("id", schema_.id_field()->name);
    for (const auto& [name, value] : arguments_.riffle_options) options.set(name, value);
    if (is_bundled) options.set("steps_per_commit", concat(arguments_.steps_per_commit));
    return options;
  }

  // Returns the bytes that this rank wrote during each step; zeros if they are bundled.
  std::vector<uint64_t> write_steps(riffle_writer* writer, bool is_bundled) const {
    std::vector<uint64_t> written(steps_.size());
    std::vector<riffle_column> columns;
    uint64_t so_far = bytes_written();
    for (size_t step = 0; step < steps_.size(); ++step) {
      columns.clear();
      for (const Field& field : schema_.fields()) {
        columns.push_back({&records_of(steps_[step])[field.offset], sizeof(Particle)});
      }
      check(riffle_begin_step(writer, step, static_cast<double>(step)));
      check(riffle_append(writer, columns.data(), columns.size(), mine_.size()));
      check(is_bundled ? riffle_end_step_async(writer) : riffle_end_step(writer));
      if (is_bundled) continue;
      written[step] = bytes_written() - so_far;
      so_far += written[step];
    }
    return written;
  }

  // The ranks take the steps in turn. Returns the sum of the checksums of this rank's.
  uint64_t check_steps(const std::string& path) const {
    api::Query query = record_query(api::Dataset(path, api::Options().set("threads", "1")));
    uint64_t checksum = 0;
    for (uint64_t step = share_.rank; step < arguments_.steps; step += share_.ranks) {
      Digest given;
      given.add_records(schema_, records_of(generate(step, {0, arguments_.records})));
      query.step(step);
      drain(query.rows(), schema_, Delivery::checksummed).expect(given, concat("step ", step));
      checksum += given.checksum;
    }
    return checksum;
  }

  // Of one of this rank's particles through all steps, with those that open the dataset.
  uint64_t reads_to_track(const std::string& path) const {
    const size_t row = mine_.size() / 2;
    Digest given;
    for (const auto& step : steps_) given.add_records(schema_, records_of({&step[row], 1}));
    const api::Dataset dataset(path);
    api::Query query = record_query(dataset);
    query.steps("all");
    drain(query.track({&steps_[0][row].id, 1}), schema_, Delivery::checksummed)
        .expect(given, "the track");
    return dataset.stats().u64("reads");
  }

  static void describe_commits(const std::string& path, const std::vector<uint64_t>& written,
                               Sample& sample) {
    constexpr std::string_view kStepPrefix = "step-";
    std::vector<uint64_t> beside_logs = written;
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(path)) {
      if (!file.path().filename().string().starts_with("log-")) continue;
      const std::string home = file.path().parent_path().filename();
      uint64_t& bytes = beside_logs.at(std::stoull(home.substr(kStepPrefix.size())));
      if (bytes < file.file_size()) {
        fail(RIFFLE_INVALID_ARGUMENT, "/proc/self/io missed the writes to ", file.path().string(),
             "; try -O io=buffered");
      }
      bytes -= file.file_size();
    }
    const size_t early = divide_up(written.size(), size_t{100});
    const uint64_t sum = std::reduce(beside_logs.begin(), beside_logs.end());
    sample.number("early_commit", early)
        .number("early_bytes", written[early - 1])
        .number("last_bytes", written.back())
        .number("early_bytes_without_logs", beside_logs[early - 1])
        .number("last_bytes_without_logs", beside_logs.back())
        .number("mean_bytes_without_logs", sum / written.size())
        .number("most_bytes_without_logs", std::ranges::max(beside_logs));
  }

  const FrequentArguments& arguments_;
  KeyedSchema schema_ = particle_schema();
  synthetic::Share share_ = my_share();
  synthetic::Interval mine_;
  std::vector<std::vector<Particle>> steps_;
};

}  // namespace
}  // namespace riffle::bench

int main(int argc, char** argv) {
  using namespace riffle::bench;
  FrequentArguments arguments;
  return run_on_ranks(argc, argv, "Time many small steps.", [&](CLI::App& program) {
    add_options(program, arguments);
    program.callback([&] {
      const FrequentBenchmark benchmark(arguments);
      for (const std::string& name : arguments.contenders) benchmark.run(name);
    });
  });
}
