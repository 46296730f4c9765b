#include "libindex/workers.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <latch>
#include <optional>
#include <thread>

#include "formats/base/error.h"

namespace riffle {
namespace {

// More than the test machine may have cores.
constexpr size_t kThreads = 6;

bool runs_each_task_once(const Workers& workers, size_t count) {
  std::vector<int> calls(count);
  workers.for_each(count, [&](size_t task) { ++calls[task]; });
  return calls == std::vector<int>(count, 1);
}

// No task ends before all have begun, so each gets a thread of its own.
void on_every_thread(const Workers& workers, FunctionRef<void()> work) {
  std::latch begun(static_cast<ptrdiff_t>(workers.threads()));
  workers.for_each(workers.threads(), [&](size_t) {
    begun.arrive_and_wait();
    work();
  });
}

// The child's exit status, or -1 if a signal ended it.
int in_child(FunctionRef<int()> work) {
  const pid_t child = fork();
  if (child == 0) _exit(work());
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

size_t threads_of_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(Workers, RunEachTaskOnce) {
  for (const size_t threads : {size_t{0}, size_t{1}, size_t{2}, kThreads}) {
    const Workers workers(threads, kThreads);
    for (const size_t count : {0, 1, 2, 5, 1000}) EXPECT_TRUE(runs_each_task_once(workers, count));
  }
  EXPECT_EQ(Workers(4096).threads(), Workers::available_cores());
  EXPECT_LE(Workers::default_threads(), 8);
}

TEST(Workers, ServeSeveralCallersAndTheirOwnTasks) {
  const Workers workers(kThreads, kThreads);
  std::vector<std::jthread> callers(3);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int round = 0; round < 200; ++round) {
        workers.for_each(4, [&](size_t) { EXPECT_TRUE(runs_each_task_once(workers, 20)); });
      }
    });
  }
}

TEST(Workers, PassOnAFailureAndCarryOn) {
  const Workers workers(kThreads, kThreads);
  EXPECT_THROW(on_every_thread(workers, [] { fail(RIFFLE_DAMAGED, "failed"); }), Error);
  EXPECT_TRUE(runs_each_task_once(workers, 100));
}

TEST(Workers, LeaveSignalsToTheHost) {
  const Workers workers(kThreads, kThreads);
  std::atomic<size_t> blocking = 0;
  on_every_thread(workers, [&] {
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    blocking += sigismember(&blocked, SIGTERM);
    EXPECT_EQ(sigismember(&blocked, SIGSEGV), 0);
  });
  EXPECT_EQ(blocking, kThreads - 1);
}

TEST(Workers, HoldThreadsOnlyWhileTheyHaveWork) {
  const Workers workers(kThreads, kThreads);
  on_every_thread(workers, [] {});
  const size_t busy = threads_of_process();
  while (threads_of_process() > 1 && threads_of_process() + kThreads - 1 > busy) usleep(10'000);
  std::atomic<size_t> calls = 0;
  on_every_thread(workers, [&] { ++calls; });
  EXPECT_EQ(calls, kThreads);
}

TEST(Workers, WorkAloneAfterAFork) {
  std::optional<Workers> workers(std::in_place, kThreads, kThreads);
  on_every_thread(*workers, [] {});
  const auto use_and_destroy = [&] {
    const bool right = workers && runs_each_task_once(*workers, 100);
    workers.reset();
    return right ? 0 : 1;
  };
  EXPECT_EQ(in_child(use_and_destroy), 0);
}

TEST(Workers, MakeDoWithTheThreadsThatStart) {
  constexpr int kNoPrivilege = 77;
  // The limit counts all threads of a user, and does not bind root.
  constexpr uid_t kIdleUser = 54321;
  for (const rlim_t most : {1, 3}) {
    const int status = in_child([most] {
      const rlimit limit{most, most};
      if (getuid() == 0 && setuid(kIdleUser) != 0) return kNoPrivilege;
      if (setrlimit(RLIMIT_NPROC, &limit) != 0) return kNoPrivilege;
      const size_t before = threads_of_process();
      const Workers workers(kThreads, kThreads);
      const bool right = runs_each_task_once(workers, 1000) && runs_each_task_once(workers, 3);
      return right && threads_of_process() < before + most ? 0 : 1;
    });
    if (status == kNoPrivilege) GTEST_SKIP() << "cannot become a user with a limit on threads";
    EXPECT_EQ(status, 0) << most;
  }
}

}  // namespace
}  // namespace riffle
