// mortal_job DATASET COMMITTED LAST [SEED [STAGE]]: a simulation that restarts and is killed.
//
// COMMITTED is the last step that an earlier run saw committed. The job checks that none up to it
// was lost, resumes from the checkpoint before, and prints each step that it commits, up to LAST.
// With a seed, one rank gets SIGKILL at a moment within the last two steps, or else just after.
// Without, the dataset must end as that of an undisturbed run. With a stage, steps are ended
// asynchronously, and every rank prints each as that returns.
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <ctime>

#include "tests/model/job.h"
#include "tests/model/questions.h"

namespace riffle::model {
namespace {

constexpr RecordType kType{RIFFLE_F32, RIFFLE_U64, true, 500};
constexpr int64_t kCheckpointInterval = 2;

Contents steps_through(int64_t last) {
  Contents contents;
  for (int64_t step = 1; step <= last; ++step) {
    contents[step] = {static_cast<Keys>(step % kKeyShapes), 3000, static_cast<uint64_t>(step)};
  }
  return contents;
}

void kill_this_process_after(double seconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  const auto nanoseconds = static_cast<int64_t>(seconds * 1e9) + 1;
  const itimerspec when{{}, {nanoseconds / 1000000000, nanoseconds % 1000000000}};
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) std::abort();
  timer_settime(timer, 0, &when, nullptr);
}

[[noreturn]] void wait_to_be_killed() {
  for (;;) pause();
}

void check_nothing_was_lost(const std::string& path, int64_t committed) {
  if (rank_in() == 0 && committed > 0) {
    const std::vector<int64_t> steps = Reader(path).steps();
    check_records(path, kType, steps_through(std::max(committed, steps.at(steps.size() - 1))));
  }
  sleep_until_all_arrive();
}

void simulate(const std::string& path, int64_t committed, int64_t last, uint64_t seed,
              const std::string& stage) {
  check_nothing_was_lost(path, committed);
  Random random(seed);
  const bool is_victim = seed != 0 && random.below(size_of()) == static_cast<uint64_t>(rank_in());
  const int64_t checkpoint = committed - committed % kCheckpointInterval;
  const std::array settings{"placement=pointer", "placement=inline", "placement=hybrid",
                            "ranks_per_file=2"};
  Job job(path, kType,
          "if_exists=append resume_after=" + std::to_string(checkpoint) + " " + settings[seed % 4] +
              (seed % 3 == 0 ? " layout=columns weight=flag" : "") +
              (stage.empty() ? "" : " stage=" + stage));
  job.end_asynchronously(!stage.empty());

  const Contents contents = steps_through(last);
  double step_seconds = 0;
  for (int64_t step = checkpoint + 1; step <= last; ++step) {
    const Records records = job.share_of(contents.at(step));
    if (is_victim && step == last - 1) {
      kill_this_process_after(step_seconds * static_cast<double>(random.below(1500)) / 1000);
    }
    const double start = MPI_Wtime();
    job.begin(step);
    job.append(records);
    job.end();
    step_seconds = MPI_Wtime() - start;
    std::printf("%lld\n", static_cast<long long>(step));
    std::fflush(stdout);
  }
  job.close();
  if (seed != 0) wait_to_be_killed();
  if (rank_in() == 0) check_dataset(path, kType, contents);
}

}  // namespace
}  // namespace riffle::model

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    if (argc < 4)
      throw std::runtime_error("usage: mortal_job DATASET COMMITTED LAST [SEED [STAGE]]");
    riffle::model::simulate(argv[1], std::stoll(argv[2]), std::stoll(argv[3]),
                            argc > 4 ? std::stoull(argv[4]) : 0, argc > 5 ? argv[5] : "");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "FAILED: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
