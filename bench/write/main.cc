// Times each contender as it stores the same step, and prints a line of JSON for each run.
#include <thread>

#include "bench/write/contender.h"
#include "bench/write/pace.h"
#include "bench/write/ranks.h"
#include "formats/base/options.h"

namespace riffle::bench {
namespace {

// Enough to touch all of a contender's buffers, as a simulation's earlier steps would have.
constexpr size_t kWarmUpBytes = 128 * kMiB;

struct WriteArguments {
  TraceOptions trace;
  WriteRoster roster = write_roster();
  std::string directory;
  std::optional<std::string> stage;
  std::map<std::string, std::string> riffle_options;
  uint64_t repeats = 1;
  uint64_t passes = 1;
  uint64_t batch = UINT64_MAX;
  uint64_t settle_ms = 300;
  uint64_t pace = 0;  // MB/s
  bool no_warm_up = false;
  bool check = false;
  bool keep = false;
};

void add_options(CLI::App& command, WriteArguments& arguments) {
  add_option(command, "-d,--directory", "DIR", into(arguments.directory), "Where to write")
      ->required();
  add_option(command, "--stage", "DIR", into(arguments.stage),
             "Where staged contenders write first (default: the same, so that it is paced too)");
  add_contenders_option(command, arguments.roster.chosen());
  add_option(command, "--repeats", "N", into(arguments.repeats), "Runs of each (default: 1)");
  add_writer_options(command, arguments.riffle_options);
  add_option(command, "--passes", "N", into(arguments.passes),
             "Append the records this many times, for a step that exceeds memory");
  add_option(command, "--batch", "N", into(arguments.batch), "Records in an append (default: all)");
  add_option(command, "--settle", "MS", into(arguments.settle_ms),
             "Rest before a run (default: 300)");
  add_option(command, "--pace", "MB", into(arguments.pace),
             "Let each rank store this many million bytes a second (default: no limit)");
  command.add_flag("--no-warm-up", arguments.no_warm_up,
                   "Write no short step before the timed one");
  command.add_flag("--check", arguments.check,
                   "Read the last run back, and compare it with the trace");
  command.add_flag("--keep", arguments.keep, "Leave the last run in DIR/CONTENDER.bench");
  add_trace_options(command, arguments.trace);
  add_example(command, "Riffle beside the raw dumps",
              "mpirun -n 2 riffle-bench-write -d scratch -c raw-direct,pointer --repeats 5");
}

// MPI allocates on first contact, and that memory is not a contender's.
void warm_up_mpi(size_t ranks) {
  for (const size_t size : {size_t{64}, 4 * kKiB, 32 * kKiB, kMiB}) {
    Buffer sent(size * ranks), received(size * ranks);
    for (int i = 0; i < 4; ++i) {
      MPI_Alltoall(sent.data(), size, MPI_BYTE, received.data(), size, MPI_BYTE, MPI_COMM_WORLD);
    }
  }
}

class WriteBenchmark {
 public:
  WriteBenchmark(const WriteArguments& arguments, synthetic::Share share)
      : arguments_(arguments), share_(share), trace_(arguments.trace, share) {
    warm_up_mpi(share.ranks);
    if (arguments.pace == 0) return;
    on_first_rank([&] { make_directories(arguments.directory); });
    pace_writes(arguments.directory, arguments.pace * 1'000'000);
  }

  void run(const std::string& name, bool last) const {
    const std::string path = output_of(arguments_.directory, name);
    on_first_rank([&] {
      remove_tree(path);
      make_directories(path);
    });
    if (name.ends_with("-columns")) trace_.columns();
    measure(name, path, last && arguments_.check);
    on_first_rank([&] {
      remove_tree(stage_of(name));
      if (!last || !arguments_.keep) remove_tree(path);
    });
  }

 private:
  std::string stage_of(const std::string& name) const {
    return output_of(arguments_.stage.value_or(arguments_.directory), name + "-stage");
  }

  // Returns the seconds for which this rank's application was blocked.
  double write_step(WriteContender& contender, int64_t step, size_t count, size_t passes) const {
    const size_t batch = std::max<size_t>(1, std::min(arguments_.batch, count));
    const double blocked = seconds_of([&] {
      contender.begin_step(step, count * passes);
      for (size_t pass = 0; pass < passes; ++pass) {
        for (size_t first = 0; first < count; first += batch) {
          contender.append(first, std::min(batch, count - first));
        }
      }
      contender.end_step();
    });
    contender.wait();
    finish_paced_writes();
    MPI_Barrier(MPI_COMM_WORLD);
    return blocked;
  }

  void settle(const std::string& path) const {
    on_first_rank([&] { sync_file_system(path); });
    std::this_thread::sleep_for(std::chrono::milliseconds(arguments_.settle_ms));
    const size_t copies = arguments_.stage ? 2 : 1;
    touch_free_pages(copies * (trace_.records().size() + trace_.records().size() / 8));
    MPI_Barrier(MPI_COMM_WORLD);
  }

  void measure(const std::string& name, const std::string& path, bool check) const {
    const PeakMemory memory;
    const auto contender = arguments_.roster.make(
        name, {trace_, share_, path, stage_of(name), arguments_.riffle_options});
    const size_t count = contender->records_taken(trace_.count());
    if (!arguments_.no_warm_up) {
      const size_t few = std::min(count, kWarmUpBytes / trace_.schema().record_size());
      write_step(*contender, kWarmUpStep, few, 1);
    }
    settle(path);
    const uint64_t size_before = tree_size(path), paced_before = paced_bytes();
    MPI_Barrier(MPI_COMM_WORLD);
    const double background_before = seconds_of_other_threads();
    double blocked = 0;
    const double seconds =
        seconds_of([&] { blocked = write_step(*contender, kTimedStep, count, arguments_.passes); });
    const double background = seconds_of_other_threads() - background_before;

    Sample sample;
    sample.label("contender", name)
        .number("seconds", seconds)
        .number("blocked_seconds", longest_of_ranks(blocked))
        .number("background_cpu_seconds", longest_of_ranks(std::max(background, 0.0)))
        .number("records", over_ranks(count, MPI_SUM) * arguments_.passes)
        .number("record_size", trace_.schema().record_size())
        .number("peak_memory", over_ranks(memory.bytes(), MPI_MAX));
    if (arguments_.pace != 0) {
      const uint64_t paced = over_ranks(paced_bytes() - paced_before, MPI_SUM);
      // A file may have a few holes.
      if (tree_size(path) - size_before > paced + paced / 100 + 2 * kMiB * share_.ranks) {
        fail(RIFFLE_INVALID_ARGUMENT, name,
             " writes in a way that --pace does not see, such as direct I/O");
      }
      sample.number("paced_bytes", paced);
    }
    if (check) {
      Digest given;
      given.add_records(trace_.schema(), trace_.records(0, count));
      given = over_ranks({given.rows * arguments_.passes, given.checksum * arguments_.passes});
      const Digest stored = over_ranks(contender->read_back(kTimedStep));
      stored.expect(given, name);
      sample.number("checksum", stored.checksum);
    }
    on_first_rank([&] {
      contender->describe(sample);
      sample.print();
    });
  }

  const WriteArguments& arguments_;
  synthetic::Share share_;
  Trace trace_;
};

}  // namespace

size_t WriteSetting::memory() const {
  Options options;
  for (const auto& [name, value] : riffle_options) options.set(name, value);
  return options.size("memory", 64 * kMiB, 0);
}

}  // namespace riffle::bench

int main(int argc, char** argv) {
  using namespace riffle::bench;
  WriteArguments arguments;
  return run_on_ranks(argc, argv, "Time ways of storing one step.", [&](CLI::App& program) {
    add_options(program, arguments);
    program.callback([&] {
      const WriteBenchmark benchmark(arguments, my_share());
      for (uint64_t repeat = 1; repeat <= arguments.repeats; ++repeat) {
        for (const std::string& name : arguments.roster.chosen()) {
          benchmark.run(name, repeat == arguments.repeats);
        }
      }
    });
  });
}
